//! The names that LLVM's optimizer takes for library functions, whether or not we model them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::table;
use crate::lower::Contract;

/// The many forms of `operator new` and `operator delete`.
const PREFIXES: &str = "??2@Y ??3@Y ??_U@Y ??_V@Y _Znwm _Znwj _Znam _Znaj _ZdlPv _ZdaPv __size_returning_new";

const ALLOCATORS: &str = "aligned_alloc calloc malloc memalign realloc reallocarray strdup strndup valloc";

/// Each also ends in `f` and in `l`.
const MATH: &str = "\
    acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 expm1 fabs fdim floor \
    fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 log1p log2 logb modf nan nearbyint \
    nextafter nexttoward pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh \
    tgamma trunc";

const OTHERS: &str = "\
    _Exit _IO_getc _IO_putc _ZSt9terminatev __atomic_load __atomic_store __cospi __cospif __cxa_atexit \
    __cxa_guard_abort __cxa_guard_acquire __cxa_guard_release __cxa_throw __isoc99_scanf __isoc99_sscanf \
    __kmpc_alloc_shared __kmpc_free_shared __memccpy_chk __memcpy_chk __memmove_chk __mempcpy_chk __memset_chk \
    __nvvm_reflect __sincospi_stret __sincospif_stret __sinpi __sinpif __small_fprintf __small_printf \
    __small_sprintf __snprintf_chk __sprintf_chk __stpcpy_chk __stpncpy_chk __strcat_chk __strcpy_chk __strdup \
    __strlcat_chk __strlcpy_chk __strlen_chk __strncat_chk __strncpy_chk __strndup __strtok_r __vsnprintf_chk \
    __vsprintf_chk abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero calloc chmod chown \
    clearerr closedir ctermid execl execle execlp execv execvP execve execvp execvpe fclose fdopen feof ferror \
    fflush ffs ffsl ffsll fgetc fgetc_unlocked fgetpos fgets fgets_unlocked fileno fiprintf flockfile fls flsl flsll \
    fopen fopen64 fork fprintf fputc fputc_unlocked fputs fputs_unlocked fread fread_unlocked free fscanf fseek \
    fseeko fseeko64 fsetpos fstat fstat64 fstatvfs fstatvfs64 ftell ftello ftello64 ftrylockfile funlockfile fwrite \
    fwrite_unlocked getc getc_unlocked getchar getchar_unlocked getenv getitimer getlogin_r getpwnam gets \
    gettimeofday htonl htons iprintf isascii isdigit labs lchown llabs lstat lstat64 malloc memalign memccpy memchr \
    memcmp memcpy memmove mempcpy memrchr memset memset_pattern16 memset_pattern4 memset_pattern8 mkdir mktime ntohl \
    ntohs open open64 opendir pclose perror popen posix_memalign pread printf putc putc_unlocked putchar \
    putchar_unlocked puts pvalloc pwrite qsort read readlink realloc reallocarray reallocf realpath remove rename \
    rewind rmdir scanf setbuf setitimer setvbuf siprintf snprintf sprintf sscanf stat stat64 statvfs statvfs64 \
    stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen strncasecmp \
    strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok strtok_r strtol \
    strtold strtoll strtoul strtoull strxfrm system times tmpfile tmpfile64 toascii uname ungetc unlink unsetenv \
    utime utimes valloc vec_calloc vec_free vec_malloc vec_realloc vfprintf vfscanf vprintf vscanf vsnprintf \
    vsprintf vsscanf wcslen write";

static NAMES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let math = MATH.split(' ').flat_map(|name| ["", "f", "l"].map(|suffix| [name, suffix].concat()));
    math.chain(OTHERS.split(' ').map(String::from)).collect()
});

fn is_listed(name: &str) -> bool {
    NAMES.contains(table::without_finite(name)) || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

/// Whether the optimizer may give a function attributes for its name alone.
pub fn is_library_name(name: &str) -> bool {
    name == "exit" || is_listed(name)
}

/// Whether the optimizer takes it for `nofree`, although it calls functions of the program, which may free.
pub fn calls_back_under_nofree(name: &str) -> bool {
    ["exit", "abort", "qsort", "_ZSt9terminatev"].contains(&name)
}

/// Whether it is a function of `math.h`.
pub fn is_math_name(name: &str) -> bool {
    has_stem_in(MATH, name)
}

/// Whether it is one of those, and has an error to report for some argument.
pub fn may_report_math_error(name: &str) -> bool {
    const FLAWLESS: &str = "fabs copysign floor ceil trunc round roundeven rint nearbyint fmin fmax nan";
    is_math_name(name) && !has_stem_in(FLAWLESS, name)
}

/// Whether a zero that it gives for finite arguments other than zero is an underflow.
pub fn may_underflow(name: &str) -> bool {
    has_stem_in("exp exp2 exp10 pow ldexp erfc tgamma atan2", name)
}

/// LLVM turns `pow(x, 2)` into a product and `pow(x, -1)` into a quotient, which report nothing.
pub fn may_overflow_silently(name: &str) -> bool {
    has_stem_in("pow", name)
}

/// C lets them report an error, and glibc does not.
pub fn may_fail_silently(name: &str) -> bool {
    has_stem_in("logb remquo", name)
}

fn has_stem_in(stems: &str, name: &str) -> bool {
    let name = table::without_finite(name);
    stems.split(' ').any(|stem| name.strip_prefix(stem).is_some_and(|suffix| ["", "f", "l"].contains(&suffix)))
}

/// Whether it gives a new object.
pub fn is_allocator_name(name: &str) -> bool {
    ALLOCATORS.split(' ').any(|own| own == name) || name.starts_with("_Znw") || name.starts_with("_Zna")
}

/// Whether the optimizer may act on what a function of this name and type does.
pub fn is_library(name: &str, contract: &Contract) -> bool {
    is_listed(name) && !table::contradicts(name, contract)
}

/// Whether the optimizer may add attributes to a function that this call takes for unknown code.
pub fn is_annotated(name: &str, contract: &Contract, no_builtin: bool) -> bool {
    name == "exit" || no_builtin && is_library(name, contract)
}

/// The arguments through which a function accesses memory whatever that holds, each with how many bytes at least.
///
/// `number` gives an argument that is known.
pub fn certain_accesses(name: &str, number: &dyn Fn(usize) -> Option<u64>) -> Vec<(usize, u64)> {
    let first_byte = |count: usize| number(count).map_or(0, |count| count.min(1));
    let accesses = match name {
        "strlen" | "strchr" | "strrchr" | "printf" | "puts" => vec![(0, 1)],
        "strcmp" | "strcpy" | "stpcpy" | "strcat" | "sprintf" => vec![(0, 1), (1, 1)],
        "snprintf" => vec![(0, first_byte(1)), (2, 1)],
        "memchr" => vec![(0, first_byte(2))],
        "strncmp" => vec![(0, first_byte(2)), (1, first_byte(2))],
        "memcmp" | "bcmp" => [0, 1].map(|index| (index, number(2).unwrap_or(0))).into(),
        _ => Vec::new(),
    };
    accesses.into_iter().filter(|(_, size)| *size > 0).collect()
}
