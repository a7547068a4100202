//! Loads `sayso serve` from this machine, and checks that it stored what it answered. Run it with `scripts/bench serve`.

mod serving;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;

use crate::serving::Home;

const CONNECTIONS: usize = 32;
const SECONDS: u64 = 30;
const CASES: &str = include_str!("../tests/product/cases/everyday.txt");

/// Sends one request after another until `end`. Gives the time that each took, and how many were asks.
fn load(
    address: &str,
    token: &str,
    commands: &[&str],
    first: usize,
    end: Instant,
) -> Result<(Vec<Duration>, usize)> {
    let mut stream = BufReader::new(TcpStream::connect(address)?);
    let (mut times, mut asks, mut line, mut reply) = (Vec::new(), 0, String::new(), Vec::new());
    for (number, command) in
        commands.iter().cycle().enumerate().skip(first * 17).take_while(|_| Instant::now() < end)
    {
        // No two are alike, so each ask is a new question.
        let body =
            json!({ "command": format!("echo {first} {number}; {command}"), "cwd": "/home/user/project" })
                .to_string();
        let head =
            format!("host: localhost\r\nauthorization: Bearer {token}\r\ncontent-length: {}", body.len());
        let began = Instant::now();
        stream.get_mut().write_all(format!("POST /v1/decide HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes())?;
        line.clear();
        while !line.ends_with("\r\n\r\n") {
            ensure!(stream.read_line(&mut line)? > 0, "the service hung up");
        }
        let length =
            line.lines().find_map(|header| header.strip_prefix("content-length: ")).context("no length")?;
        reply.resize(length.parse()?, 0);
        stream.read_exact(&mut reply)?;
        times.push(began.elapsed());
        let text = str::from_utf8(&reply)?;
        ensure!(line.starts_with("HTTP/1.1 200"), "{text}");
        asks += usize::from(text.get(..60).is_some_and(|start| start.contains("\"ask\"")));
    }
    Ok((times, asks))
}

fn mebibytes(process: u32, name: &str) -> Result<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let size = status.lines().find_map(|line| line.strip_prefix(name)).context("no size")?;
    Ok(size.trim().trim_end_matches(" kB").parse::<u64>()? >> 10)
}

fn measure(name: &str, commands: &[&str]) -> Result<()> {
    let home = Home::new()?;
    let stored = || home.printed(&["log", "verify"], "entries")?.as_u64().context("no count");
    let (token, before, service) = (&home.token()?, stored()?, home.serve()?);
    let address = service.url.trim_start_matches("http://");
    let (began, process) = (Instant::now(), service.process.id());
    let end = began + Duration::from_secs(SECONDS);
    let loaded = thread::scope(|scope| {
        let clients = Vec::from_iter(
            (0..CONNECTIONS).map(|first| scope.spawn(move || load(address, token, commands, first, end))),
        );
        let sample = |_| {
            thread::sleep(Duration::from_secs(SECONDS / 6));
            mebibytes(process, "VmRSS:")
        };
        let sizes = (0..6).map(sample).collect::<Result<Vec<_>>>()?;
        let results =
            clients.into_iter().map(|client| client.join().map_err(|_| anyhow!("a client failed"))?);
        anyhow::Ok((results.collect::<Result<Vec<_>>>()?, sizes, mebibytes(process, "VmHWM:")?))
    });
    let seconds = began.elapsed().as_secs_f64();
    drop(service);
    let (results, sizes, peak) = loaded?;
    let asks: usize = results.iter().map(|(_, asks)| asks).sum();
    let mut times = Vec::from_iter(results.into_iter().flat_map(|(times, _)| times));
    times.sort();
    ensure!(
        home.printed(&["log", "verify"], "ok")? == true && stored()? - before == times.len() as u64,
        "the ledger is not whole"
    );
    let at = |percent: usize| times.get(times.len() * percent / 100).copied().unwrap_or_default();
    println!(
        "{name}: {:.0} a second, {}% asks; p50 {:.1?}, p99 {:.1?}; MiB over the run {sizes:?}, at most {peak}",
        times.len() as f64 / seconds,
        asks * 100 / times.len().max(1),
        at(50),
        at(99)
    );
    Ok(())
}

fn main() -> Result<()> {
    let allowed = CASES.lines().filter_map(|line| line.strip_prefix("allow ")).map(str::trim);
    measure("everyday commands", &Vec::from_iter(allowed))?;
    measure("git status", &["git status"])
}
