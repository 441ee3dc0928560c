//! The rows, in groups that are treated alike.

use super::Meaning::{Analysed, Hint, Modelled, Opaque};
use super::Safe::{Adding, Both, Dropping, Neither};
use super::{Kind, Meaning, Row, Safe};

pub struct Group {
    pub row: Row,
    /// Each subject as it is written, with `;` between them. One that takes a value has a second spelling after `|`.
    spellings: &'static str,
}

const fn group(meaning: Meaning, safe: Safe, spellings: &'static str) -> Group {
    Group { row: Row { meaning, safe }, spellings }
}

impl Group {
    pub fn subjects(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.spellings.split(';').map(str::trim)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.subjects().map(name_of)
    }
}

pub fn name_of(spelling: &str) -> &str {
    spelling.split(['(', '=', ' ', '|']).next().unwrap_or_default().trim_matches(['"', '!'])
}

pub fn of(kind: Kind) -> &'static [Group] {
    match kind {
        Kind::FunctionAttribute => FUNCTION_ATTRIBUTES,
        Kind::ValueAttribute => VALUE_ATTRIBUTES,
        Kind::Flag => FLAGS,
        Kind::Ordering => ORDERINGS,
        Kind::Metadata => METADATA,
        Kind::Bundle => BUNDLES,
        Kind::Convention => CONVENTIONS,
        Kind::Property => PROPERTIES,
    }
}

const FUNCTION_ATTRIBUTES: &[Group] = &[
    group(Modelled, Dropping, "memory(read)|memory(none); nofree; noreturn; nounwind; willreturn"),
    group(Modelled, Both, r#"builtin; nobuiltin; "no-builtins""#),
    group(
        Modelled,
        Neither,
        r#""denormal-fp-math"="preserve-sign,preserve-sign"; "denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
    ),
    group(Modelled, Adding, "null_pointer_is_valid"),
    group(
        Analysed,
        Dropping,
        "mustprogress; norecurse; nosync; speculatable; nocallback; vscale_range(1,4)|vscale_range(1,2)",
    ),
    group(Analysed, Adding, "convergent"),
    group(
        Opaque,
        Dropping,
        r#"allockind("alloc")|allockind("alloc,zeroed"); allocsize(1)|allocsize(1,2); "alloc-family"="a"|"alloc-family"="b";
        "alloc-variant-zeroed"="a"|"alloc-variant-zeroed"="b"; nocreateundeforpoison; nodivergencesource;
        "modular-format"="a"|"modular-format"="b"; "vector-function-abi-variant"="a"|"vector-function-abi-variant"="b";
        "unsafe-fp-math"="true"; "approx-func-fp-math"="true"; "no-nans-fp-math"="true"; "no-infs-fp-math"="true";
        "no-signed-zeros-fp-math"="true"; "no-trapping-math"="true"; "less-precise-fpmad"="true"; coro_elide_safe;
        coro_only_destroy_when_complete"#,
    ),
    group(
        Opaque,
        Adding,
        r#"returns_twice; strictfp; noduplicate; noimplicitfloat; noredzone; uwtable; safestack; shadowcallstack;
        speculative_load_hardening; "probe-stack"="a"|"probe-stack"="b"; "dontcall-error"; noipa"#,
    ),
    group(
        Opaque,
        Neither,
        r#"alignstack(16)|alignstack(32); naked; "thunk"; fn_ret_thunk_extern; nocf_check; jumptable; hybrid_patchable;
        presplitcoroutine; preallocated(i8)|preallocated(i16); "patchable-function"="prologue-short-redirect";
        "no-stack-arg-probe"; "indirect-tls-seg-refs"; "target-cpu"="a"|"target-cpu"="b";
        "target-features"="+a"|"target-features"="+b""#,
    ),
    group(
        Hint,
        Both,
        r#"alwaysinline; noinline; inlinehint; flatten; cold; hot; minsize; optsize; optdebug; optnone; optforfuzzing;
        nomerge; nooutline; "nooutline"; nonlazybind; noprofile; skipprofile; "no-jump-tables"="true";
        "no-inline-line-tables"="true"; "frame-pointer"="all"; "tune-cpu"="a"; "min-legal-vector-width"="0";
        "prefer-vector-width"="128"; "dontcall-warn"; "warn-stack-size"="1"; "stack-probe-size"="1";
        "stack-protector-buffer-size"="8"; "inline-remark"="a"; "use-sample-profile"; "profile-sample-accurate";
        ssp; sspstrong; sspreq; disable_sanitizer_instrumentation; nosanitize_bounds; nosanitize_coverage;
        sanitize_address; sanitize_alloc_token; sanitize_hwaddress; sanitize_memory; sanitize_memtag;
        sanitize_numerical_stability; sanitize_realtime; sanitize_realtime_blocking; sanitize_thread; sanitize_type"#,
    ),
];

const VALUE_ATTRIBUTES: &[Group] = &[
    group(
        Modelled,
        Dropping,
        "noundef; nopoison; nonnull; align 2|align 4; dereferenceable(1)|dereferenceable(2);
        dereferenceable_or_null(1)|dereferenceable_or_null(2); range(i64 0, 9)|range(i64 0, 5);
        nofpclass(nan)|nofpclass(inf); readnone; readonly; writeonly; nofree",
    ),
    group(
        Analysed,
        Dropping,
        "captures(address, read_provenance)|captures(address); noalias; returned; writable;
        initializes((0, 1))|initializes((0, 2)); dead_on_return; dead_on_unwind",
    ),
    group(Opaque, Dropping, "allocalign; allocptr"),
    group(
        Opaque,
        Neither,
        "zeroext; signext; noext; inreg; nest; byval(i8)|byval(i16); byref(i8)|byref(i16); sret(i8)|sret(i16);
        inalloca(i8)|inalloca(i16); preallocated(i8)|preallocated(i16); elementtype(i8)|elementtype(i16); swiftself;
        swiftasync; swifterror; alignstack(16)|alignstack(32)",
    ),
    group(Hint, Both, "immarg"),
];

const FLAGS: &[Group] = &[
    group(
        Modelled,
        Dropping,
        "nuw; nsw; exact; disjoint; nneg; samesign; inbounds; nusw; nnan; ninf; nsz; reassoc; arcp; contract; afn; weak",
    ),
    group(Modelled, Neither, "volatile"),
    group(Analysed, Dropping, "tail; inrange(0, 2)|inrange(0, 1)"),
    group(Opaque, Adding, "musttail; notail"),
    group(Opaque, Neither, "sideeffect; alignstack; inteldialect; unwind; inalloca; swifterror"),
];

const ORDERINGS: &[Group] = &[
    group(Modelled, Adding, "unordered; monotonic; acquire; release; acq_rel; seq_cst"),
    group(Modelled, Dropping, r#"syncscope("agent")|syncscope("singlethread")"#),
];

const METADATA: &[Group] = &[
    group(
        Modelled,
        Dropping,
        "!noundef !{}; !nonnull !{}; !align !{i64 2}|!align !{i64 4}; !dereferenceable !{i64 1}|!dereferenceable !{i64 2};
        !dereferenceable_or_null !{i64 1}|!dereferenceable_or_null !{i64 2};
        !range !{i64 0, i64 9}|!range !{i64 0, i64 5}; !nofpclass !{i32 3}|!nofpclass !{i32 4}; !callees !{ptr @other};
        !fpmath !{float 2.5}; !llvm.loop !9",
    ),
    group(Analysed, Dropping, "!alias.scope !2; !noalias !2; !tbaa !6|!tbaa !7; !tbaa.struct !{i64 0, i64 8, !6}"),
    group(
        Opaque,
        Dropping,
        r#"!invariant.load !{}; !invariant.group !{}; !captures !{!"address"}|!captures !{!"provenance"}; !nofree !{};
        !noalias.addrspace !{i32 1, i32 2}|!noalias.addrspace !{i32 2, i32 3}; !llvm.access.group !8;
        !llvm.mem.parallel_loop_access !{!9}; !llvm.loop.parallel_accesses !8; !mmra !{!"a", !"b"}|!mmra !{!"a", !"c"};
        !callback !{}; !callee_type !{}; !make.implicit !{}; !nontemporal !{i32 1}; !vcall_visibility !{i64 1};
        !coro.outside.frame !{}"#,
    ),
    group(
        Opaque,
        Neither,
        "!absolute_symbol !{i64 0, i64 9}|!absolute_symbol !{i64 0, i64 5}; !type !{}; !associated !{ptr @other};
        !exclude !{}; !implicit.ref !{ptr @other}; !kcfi_type !{i32 1}|!kcfi_type !{i32 2};
        !func_sanitize !{i32 1, i32 1}|!func_sanitize !{i32 1, i32 2}; !llvm.preserve.access.index !{}",
    ),
    group(
        Hint,
        Both,
        "!dbg; !DIAssignID; !heapallocsite; !srcloc; !prof; !unpredictable; !irr_loop; !annotation; !memprof; !callsite;
        !section_prefix; !pcsections; !nosanitize; !alloc_token; !stack-protector; !inline_history; !PGOFuncName",
    ),
];

const BUNDLES: &[Group] = &[
    group(Modelled, Neither, r#""funclet""#),
    group(
        Opaque,
        Neither,
        r#""deopt"; "gc-transition"; "gc-live"; "cfguardtarget"; "preallocated"; "clang.arc.attachedcall";
        "ptrauth"; "kcfi"; "convergencectrl"; "deactivation-symbol""#,
    ),
    group(
        Modelled,
        Dropping,
        r#""align"; "nonnull"; "noundef"; "dereferenceable"; "dereferenceable_or_null"; "separate_storage""#,
    ),
    group(Hint, Both, r#""cold"; "ignore""#),
];

/// A call by another convention than its callee's is UB. Nothing here tells two conventions apart otherwise.
const CONVENTIONS: &[Group] = &[group(
    Opaque,
    Neither,
    "fastcc; coldcc; ghccc; anyregcc; preserve_mostcc; preserve_allcc; preserve_nonecc; cxx_fast_tlscc; tailcc; swiftcc;
    swifttailcc; cfguard_checkcc; cc 11|cc 64",
)];

const PROPERTIES: &[Group] = &[
    group(
        Opaque,
        Neither,
        r#"private; internal; available_externally; linkonce; weak; common; appending; extern_weak; linkonce_odr; weak_odr;
        hidden; protected; dllimport; dllexport; thread_local; addrspace(1)|addrspace(2); constant;
        section "a"|section "b"; partition "a"|partition "b"; comdat; code_model "small"|code_model "large";
        prefix i8 1|prefix i8 2; prologue i8 1|prologue i8 2"#,
    ),
    group(Opaque, Dropping, "dso_local; unnamed_addr"),
    group(
        Opaque,
        Adding,
        r#"externally_initialized; gc "a"|gc "b"; align 16|align 8; personality ptr @other|personality ptr @f"#,
    ),
    group(
        Hint,
        Both,
        "local_unnamed_addr; no_sanitize_address; no_sanitize_hwaddress; sanitize_memtag; sanitize_address_dyninit",
    ),
];
