//! Runs a program from Rust: gives it a function, captures its output and reads its result.

use evloop::{Runtime, Value};

const PROGRAM: &str = r#"
    let order = []
    timeout 1000 { push(order, shout("timeout")) }
    tick { push(order, shout("tick")) }
    try { shout(1) } catch as problem { log problem.message }
    order
"#;

fn main() -> Result<(), evloop::Error> {
    let runtime = Runtime::new().simulated().function("shout", |arguments| match arguments {
        [Value::String(text)] => Ok(Value::String(text.to_uppercase())),
        _ => Err("shout needs one string".to_owned()),
    });
    let outcome = runtime.run("embedded.el", PROGRAM)?;

    assert_eq!(outcome.exit_code, 0);
    assert_eq!(outcome.stdout, "shout needs one string\n");
    let order = ["TICK", "TIMEOUT"].map(|word| Value::String(word.to_owned()));
    assert_eq!(outcome.value, Some(Value::List(order.to_vec())));

    println!("{outcome:#?}");
    Ok(())
}

#[test]
fn runs() -> Result<(), evloop::Error> {
    main()
}
