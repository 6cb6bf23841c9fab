//! Programs that must not compile, each with the message that it gets. `TRYBUILD=overwrite` records new messages.

#[test]
fn unsafe_programs_are_refused_on_the_users_line() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
