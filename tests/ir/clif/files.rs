//! Files with less or more than good functions in them.

use eyot::ErrorKind;
use eyot::clif::{self, File};

#[test]
fn a_file_may_hold_no_function() {
    for text in ["", "\u{feff}", "\r\n", "; nothing", "test run"] {
        assert!(clif::read(text).unwrap().is_empty());
    }
}

#[test]
fn directives_are_split_into_words() {
    let file =
        File::read("\u{feff}test run\r\n\r\n\ttarget riscv64\thas_c=false ; why\r\n").unwrap();
    let found = file.directives.iter().map(|d| format!("{} {} {:?}", d.line, d.keyword, d.words));
    let expected = [r#"1 test ["run"]"#, r#"3 target ["riscv64", "has_c=false"]"#];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_bad_function_fails_alone() {
    let text = "function %probe() probestack {
        }
        function %unclosed() {
        block0:
            return
        ; function %commented() {
        function %invalid() {
        }
        function %good() { block0: return }";
    let file = File::read(text).unwrap();
    let found = file.definitions.iter().map(|definition| {
        let kind = definition.function.as_ref().err().map(|error| error.kind());
        (definition.name.as_str(), definition.line, kind)
    });
    let expected = [
        ("probe", 1, Some(ErrorKind::Unsupported)),
        ("unclosed", 3, Some(ErrorKind::Syntax)),
        ("invalid", 7, Some(ErrorKind::Invalid)),
        ("good", 9, None),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}
