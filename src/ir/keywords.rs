//! How attributes and calling conventions are spelled, and where an attribute may stand.

use super::{Attribute, CallingConvention};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Positions: u8 {
        const FUNCTION = 1;
        const PARAMETER = 2;
        const RESULT = 4;
    }
}

impl Positions {
    /// Where the attribute with this keyword may stand: nowhere, if there is no such attribute.
    #[rustfmt::skip]
    pub fn of(keyword: &str) -> Self {
        match keyword {
            "align" | "dereferenceable" | "dereferenceable_or_null" | "inreg" | "noalias" | "noext" | "nofpclass"
            | "nonnull" | "nopoison" | "noundef" | "range" | "signext" | "zeroext" => Self::PARAMETER | Self::RESULT,

            "allocalign" | "allocptr" | "byref" | "byval" | "captures" | "dead_on_return" | "dead_on_unwind"
            | "elementtype" | "immarg" | "inalloca" | "initializes" | "nest" | "nocapture" | "readnone" | "readonly"
            | "returned" | "sret" | "swiftasync" | "swifterror" | "swiftself" | "writable" | "writeonly"
                => Self::PARAMETER,

            "nofree" | "preallocated" => Self::FUNCTION | Self::PARAMETER,
            "alignstack" => Self::all(),

            "allockind" | "allocsize" | "alwaysinline" | "argmemonly" | "builtin" | "cold" | "convergent"
            | "coro_elide_safe" | "coro_only_destroy_when_complete" | "denormal_fpenv"
            | "disable_sanitizer_instrumentation" | "flatten" | "fn_ret_thunk_extern" | "hot" | "hybrid_patchable"
            | "inaccessiblemem_or_argmemonly" | "inaccessiblememonly" | "inlinehint" | "jumptable" | "memory"
            | "minsize" | "mustprogress" | "naked" | "nobuiltin" | "nocallback" | "nocf_check"
            | "nocreateundeforpoison" | "nodivergencesource" | "noduplicate" | "noimplicitfloat" | "noinline"
            | "noipa" | "nomerge" | "nonlazybind" | "nooutline" | "noprofile" | "norecurse" | "noredzone" | "noreturn"
            | "nosanitize_bounds" | "nosanitize_coverage" | "nosync" | "nounwind" | "null_pointer_is_valid"
            | "optdebug" | "optforfuzzing" | "optnone" | "optsize" | "presplitcoroutine" | "returns_twice"
            | "safestack" | "sanitize_address" | "sanitize_alloc_token" | "sanitize_hwaddress" | "sanitize_memory"
            | "sanitize_memtag" | "sanitize_numerical_stability" | "sanitize_realtime" | "sanitize_realtime_blocking"
            | "sanitize_thread" | "sanitize_type" | "shadowcallstack" | "skipprofile" | "speculatable"
            | "speculative_load_hardening" | "ssp" | "sspreq" | "sspstrong" | "strictfp" | "uwtable" | "vscale_range"
            | "willreturn" => Self::FUNCTION,

            _ => Self::empty(),
        }
    }
}

impl Attribute {
    /// The word that it starts with, or the key of a string attribute.
    pub fn keyword(&self) -> &str {
        match self {
            Self::Is(marker) => marker.into(),
            Self::Typed(role, _) => role.into(),
            Self::Align(_) => "align",
            Self::Dereferenceable(_) => "dereferenceable",
            Self::DereferenceableOrNull(_) => "dereferenceable_or_null",
            Self::Range { .. } => "range",
            Self::NoFpClass(_) => "nofpclass",
            Self::Memory(_) => "memory",
            Self::Captures { .. } => "captures",
            Self::Initializes(_) => "initializes",
            Self::DeadOnReturn(_) => "dead_on_return",
            Self::VScaleRange { .. } => "vscale_range",
            Self::AllocKind(_) => "allockind",
            Self::AllocSize { .. } => "allocsize",
            Self::Denormal { .. } => "denormal_fpenv",
            Self::String { key, .. } => key,
            Self::Other(text) => text.split('(').next().unwrap_or_default(),
        }
    }
}

/// Runs of consecutive conventions: the first one's number, and their keywords.
#[rustfmt::skip]
const CONVENTIONS: &[(u32, &[&str])] = &[
    (0, &["ccc"]),
    (8, &["fastcc", "coldcc", "ghccc"]),
    (12, &["webkit_jscc", "anyregcc", "preserve_mostcc", "preserve_allcc", "swiftcc", "cxx_fast_tlscc", "tailcc",
        "cfguard_checkcc", "swifttailcc", "preserve_nonecc"]),
    (64, &["x86_stdcallcc", "x86_fastcallcc", "arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc", "msp430_intrcc",
        "x86_thiscallcc", "ptx_kernel", "ptx_device"]),
    (75, &["spir_func", "spir_kernel", "intel_ocl_bicc", "x86_64_sysvcc", "win64cc", "x86_vectorcallcc", "hhvmcc",
        "hhvm_ccc", "x86_intrcc", "avr_intrcc", "avr_signalcc"]),
    (87, &["amdgpu_vs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs", "amdgpu_kernel", "x86_regcallcc", "amdgpu_hs"]),
    (95, &["amdgpu_ls", "amdgpu_es", "aarch64_vector_pcs", "aarch64_sve_vector_pcs"]),
    (100, &["amdgpu_gfx"]),
    (102, &["aarch64_sme_preservemost_from_x0", "aarch64_sme_preservemost_from_x2", "amdgpu_cs_chain",
        "amdgpu_cs_chain_preserve", "m68k_rtdcc", "graalcc"]),
    (110, &["riscv_vector_cc", "aarch64_sme_preservemost_from_x1"]),
    (124, &["amdgpu_gfx_whole_wave", "cheriot_compartmentcallcc", "cheriot_compartmentcalleecc",
        "cheriot_librarycallcc"]),
];

impl CallingConvention {
    fn named() -> impl Iterator<Item = (Self, &'static str)> {
        CONVENTIONS.iter().flat_map(|&(first, keywords)| (first..).map(Self).zip(keywords.iter().copied()))
    }

    pub fn from_keyword(word: &str) -> Option<Self> {
        Self::named().find(|&(_, keyword)| keyword == word).map(|(convention, _)| convention)
    }
}

impl std::fmt::Display for CallingConvention {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match Self::named().find(|(convention, _)| convention == self) {
            Some((_, keyword)) if keyword != "webkit_jscc" => formatter.write_str(keyword),
            _ => write!(formatter, "cc {}", self.0),
        }
    }
}
