//! The `connect` rows, as the proxy asks for them.

use std::net::TcpStream;

use sayso_core::Effect;
use sayso_proxy::{Proxy, Reach, Rules};
use sayso_sandbox::Route;

use super::permit::Permit;
use super::refusals::{Refusal, Refusals, say};

pub struct Carrier<'a> {
    pub permit: &'a Permit<'a>,
    pub refusals: &'a Refusals<'a>,
}

struct Connection<'a> {
    carrier: &'a Carrier<'a>,
    own_server: &'a (dyn Fn(u16) -> Option<TcpStream> + Sync),
}

impl Carrier<'_> {
    pub fn refusal(&self, host: &str, port: u16) -> Option<Refusal> {
        let effect = Effect::connect(host, port);
        let what = format!("connect to {}", effect.target);
        self.permit.stop(effect).map(|stop| Refusal::by_row(what, stop))
    }
}

impl sayso_sandbox::Carrier for Carrier<'_> {
    fn carry(
        &self,
        client: TcpStream,
        route: &Route,
        own_server: &(dyn Fn(u16) -> Option<TcpStream> + Sync),
    ) {
        let (proxy, rules) =
            (Proxy::new(&|name| std::env::var(name).ok()), Connection { carrier: self, own_server });
        match route {
            Route::Proxy => proxy.serve(client, &rules),
            Route::Host(host, port) => proxy.tunnel(client, host, *port, &rules),
        }
    }
}

impl Rules for Connection<'_> {
    fn reach(&self, host: &str, port: u16) -> Option<Reach> {
        let is_private =
            || self.carrier.permit.judge(Effect::connect(host, port), |judged| judged.ruling.private);
        self.carrier
            .refusal(host, port)
            .is_none()
            .then(|| if is_private() { Reach::Private } else { Reach::Public })
    }

    fn refused(&self, refusal: sayso_proxy::Refusal) -> String {
        use sayso_proxy::Refusal::{OtherName, Private, Unlisted, Unreachable};
        let target = |host: &str, port| Effect::connect(host, port).target;
        let refusal = match refusal {
            Unlisted { host, port } => self
                .carrier
                .refusal(&host, port)
                .unwrap_or_else(|| Refusal::plain(format!("connect to {host}"), String::new(), None)),
            Private { host, port, address } => {
                let needs = format!("allow connect {}", target(&host, port));
                let advice = format!("The user can allow it with the row: {needs}, with `private = true`");
                Refusal::plain(
                    format!("connect to {host}, which resolves to the private address {address}"),
                    advice,
                    Some(needs),
                )
            }
            OtherName { host, port, named } => {
                let advice = format!(
                    "Connect to that name itself, which takes the row: allow connect {}",
                    target(&named, port)
                );
                Refusal::plain(
                    format!("pass on a connection to {host} that asks there for {named}"),
                    advice,
                    None,
                )
            }
            // No refusal, but the client hears only that its proxy failed.
            Unreachable { host, port, cause } => {
                let line =
                    format!("sayso: {} is allowed, but cannot be reached: {cause}", target(&host, port));
                say(&line);
                return line;
            }
        };
        self.carrier.refusals.record(&refusal).inspect(|line| say(line));
        refusal.line()
    }

    fn own_server(&self, port: u16) -> Option<TcpStream> {
        (self.own_server)(port)
    }
}
