//! The loop of the feature `futures`.

use futures::executor::block_on;
use futures::{future, stream};
use json_sofar::{Cause, Delta, Outcome, Reply, Report};
use serde_json::json;

type Body = Vec<Result<Delta<'static>, &'static str>>;

fn body(text: &'static str, end: Result<&'static str, &'static str>) -> Result<Body, &'static str> {
    Ok(vec![Ok(Delta::Content(text.into())), end.map(|reason| Delta::Finish(reason.into()))])
}

fn ask(rounds: usize, bodies: Vec<Result<Body, &'static str>>) -> (Result<Report, &'static str>, Reply) {
    let (request, mut bodies) = (json!({"messages": [{"role": "user", "content": "Count."}]}), bodies.into_iter());
    let mut reply = Reply::options().request(&request).build().unwrap();
    fn assert_send<T: Send>(future: T) -> T {
        future
    }
    let send = |_| future::ready(bodies.next().expect("no more is asked for").map(stream::iter));
    (block_on(assert_send(reply.ask(&request, rounds, send))), reply)
}

#[test]
fn a_body_that_breaks_off_is_followed_up() {
    let report = ask(5, vec![body(r#"{"a": 1, "#, Err("reset")), body(r#"{"b": 2}"#, Ok("stop"))]).0.unwrap();
    assert_eq!(report.content().value().unwrap().to_string(), r#"{"a":1,"b":2}"#);
    assert_eq!(report.rounds().iter().map(|round| round.cause()).collect::<Vec<_>>(), [Some(Cause::Dropped), None]);
}

#[test]
fn it_sends_no_more_than_the_bound() {
    let report = ask(2, vec![body(r#"{"a": 1, "#, Ok("length")), body(r#"{"b": 2, "#, Ok("length"))]).0.unwrap();
    assert_eq!((report.outcome(), report.rounds().len()), (Outcome::Cut, 2));
}

#[test]
fn the_client_s_error_comes_through_and_what_arrived_stays() {
    for second in [Err("down"), body("", Err("down"))] {
        let (result, mut reply) = ask(2, vec![body(r#"{"a": 1, "#, Ok("length")), second]);
        assert_eq!(result.unwrap_err(), "down");
        assert_eq!(reply.finish().content().completion().unwrap().get::<u8>("/a"), Ok(1));
    }
}
