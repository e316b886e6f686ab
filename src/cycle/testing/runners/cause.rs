//! Tells why tests could not be compiled or loaded, from the words of the compiler or interpreter.

use crate::cycle::testing::ledger::Cause;

/// JavaScript calls a missing export a `SyntaxError`.
const MISSING_EXPORT: &[&str] = &["does not provide an export named", "Named export '"];

/// After a type that it does not know, a C++ compiler goes on to report errors of syntax.
const MISSING_C_TYPE: &[&str] = &["was not declared in this scope", "use of undeclared identifier"];

const SYNTAX: &[&str] = &[
    // Python and JavaScript
    "SyntaxError",
    "IndentationError",
    "TabError",
    "[syntax]",
    "Transform failed",
    "Parse failure",
    "invalid JS syntax",
    "Unexpected token",
    "RollupError: Expected",
    "RollupError: Expression expected",
    "PARSE_ERROR",
    "TS1005",
    "TS1109",
    "TS1128",
    // Rust
    "error: expected",
    "error: unexpected closing",
    "error: unexpected token",
    "unclosed delimiter",
    "mismatched closing delimiter",
    "unknown start of token",
    "]: unterminated",
    // Go
    "syntax error",
    ": expected '",
    ": expected declaration",
    ": expected operand",
    ": expected statement",
    ": missing ','",
    "literal not terminated",
    // Java
    "' expected",
    "<identifier> expected",
    "enum, or record expected",
    "illegal start of",
    "reached end of file while parsing",
    "not a statement",
    "unclosed string literal",
    // C#
    "error CS100",
    "error CS1010",
    "error CS1026",
    "error CS151",
    "error CS1525",
];

const WANTS_CODE: &[&str] = &[
    // Python
    "ModuleNotFoundError",
    "ImportError: cannot import name",
    "AttributeError",
    "NameError",
    "unexpected keyword argument",
    "positional argument",
    "takes no arguments",
    // mypy
    "[import-not-found]",
    "[attr-defined]",
    "[call-arg]",
    "[arg-type]",
    // JavaScript and TypeScript
    "Cannot find module",
    "Cannot find package",
    "Could not locate module",
    "Failed to load url",
    "Failed to resolve import",
    "is not a function",
    "is not a constructor",
    "is not defined",
    "Cannot read properties of undefined",
    "Class extends value undefined",
    "has no exported member",
    "Cannot find name",
    "does not exist on type",
    "does not exist in type",
    "is not assignable to",
    "arguments, but got",
    // Rust
    "error: cannot find",
    // Go
    "undefined: ",
    " undefined (type ",
    "unknown field",
    "cannot use ",
    "mismatched types",
    "arguments in call to",
    "assignment mismatch",
    "used as value",
    "no required module provides package",
    "is not in GOROOT",
    "is not in std",
    "no non-test Go files",
    // Java and Kotlin
    "cannot find symbol",
    "cannot be applied to given types",
    "incompatible types",
    "no suitable ",
    "has private access",
    "Unresolved reference",
    // Ruby
    "cannot load such file",
    "NoMethodError",
    "wrong number of arguments",
    // PHP
    "\" not found",
    "Call to undefined ",
    "Undefined constant",
    "Failed opening required",
    // C and C++
    "implicit declaration of function",
    "undeclared",
    "has not been declared",
    "no member named",
    "is not a member of",
    "no matching ",
    "unknown type name",
    "does not name a type",
    "too many arguments",
    "too few arguments",
    ".h: No such file",
    ".hpp: No such file",
    "' file not found",
];

/// Rust's errors for an item, field or argument that is missing, private or of another type.
const RUST_WANTS_CODE: &[u32] = &[
    23, 26, 27, 46, 50, 53, 61, 63, 107, 277, 308, 369, 405, 407, 412, 422, 423, 425, 432, 433,
    531, 532, 559, 560, 574, 576, 583, 599, 600, 603, 608, 609, 610, 614, 616, 618, 624,
];

/// The same for C#.
const CSHARP_WANTS_CODE: &[u32] =
    &[29, 103, 117, 122, 234, 246, 426, 1061, 1501, 1503, 1729, 1739, 7036];

pub fn of(error: &str) -> Cause {
    let says = |signs: &[&str]| signs.iter().any(|sign| error.contains(sign));
    let has_code = |lead: &str, codes: &[u32]| {
        let mut found = error.split(lead).skip(1).filter_map(|rest| rest.get(..4)?.parse().ok());
        found.any(|code: u32| codes.contains(&code))
    };
    let lacks_java_package =
        error.lines().any(|line| line.contains(" package ") && line.ends_with(" does not exist"));
    if says(MISSING_EXPORT) || says(MISSING_C_TYPE) {
        Cause::WantsCode
    } else if says(SYNTAX) {
        Cause::Syntax
    } else if says(WANTS_CODE)
        || lacks_java_package
        || has_code("error[E", RUST_WANTS_CODE)
        || has_code("error CS", CSHARP_WANTS_CODE)
    {
        Cause::WantsCode
    } else {
        Cause::Other
    }
}
