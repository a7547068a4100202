//! The expressions whose value is certain without running anything.

use std::collections::BTreeMap;

use super::token::Token;
use super::{Fault, MAX_BYTES};

const MAX_DEPTH: usize = 8;

#[derive(Debug, Clone)]
pub enum Value {
    None,
    Text(String),
    List(Vec<Value>),
}

impl Value {
    fn size(&self) -> usize {
        1 + match self {
            Self::None => 0,
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(Self::size).sum(),
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }
}

/// An argument, with its keyword if it has one.
pub type Argument<'a> = (Option<&'a str>, Value);

type Tokens<'t, 'a> = &'t [Token<'a>];

pub struct Scope<'a> {
    variables: BTreeMap<&'a str, Value>,
    /// How much more may be copied out of variables: `a = a + a` doubles with each line.
    budget: usize,
}

impl<'a> Scope<'a> {
    pub fn new() -> Self {
        Self { variables: BTreeMap::new(), budget: MAX_BYTES }
    }

    pub fn forget(&mut self) {
        self.variables.clear();
    }

    pub fn assign(&mut self, name: &'a str, mut tokens: Tokens<'_, 'a>) -> Result<(), Fault> {
        let value = self.sum(&mut tokens, 0)?;
        if !tokens.is_empty() {
            return Err(Fault::Computed);
        }
        if value.depth() > MAX_DEPTH {
            return Err(Fault::TooLarge);
        }
        self.variables.insert(name, value);
        Ok(())
    }

    /// Reads all that follows a call's opening bracket.
    pub fn arguments(&mut self, mut tokens: Tokens<'_, 'a>) -> Result<Vec<Argument<'a>>, Fault> {
        let arguments = separated(&mut tokens, ')', |tokens| {
            let mut keyword = None;
            if let [Token::Name(name), Token::Sign('='), rest @ ..] = *tokens {
                (keyword, *tokens) = (Some(*name), rest);
            }
            Ok((keyword, self.sum(tokens, 0)?))
        })?;
        if tokens.is_empty() { Ok(arguments) } else { Err(Fault::Computed) }
    }

    fn sum(&mut self, tokens: &mut Tokens<'_, 'a>, depth: usize) -> Result<Value, Fault> {
        let mut sum = self.term(tokens, depth)?;
        while eat(tokens, '+') {
            match (&mut sum, self.term(tokens, depth)?) {
                (Value::Text(text), Value::Text(more)) => text.push_str(&more),
                (Value::List(items), Value::List(more)) => items.extend(more),
                _ => return Err(Fault::Computed),
            }
        }
        Ok(sum)
    }

    fn term(&mut self, tokens: &mut Tokens<'_, 'a>, depth: usize) -> Result<Value, Fault> {
        if depth > MAX_DEPTH {
            return Err(Fault::TooLarge);
        }
        match tokens.split_off_first().ok_or(Fault::Computed)? {
            Token::Text(text) => Ok(Value::Text(text.clone())),
            Token::Name("None") => Ok(Value::None),
            Token::Name(_) if eat(tokens, '(') => Err(Fault::Computed),
            Token::Name(name) => {
                let value = self.variables.get(name).ok_or_else(|| Fault::Unknown((*name).to_owned()))?;
                self.budget = self.budget.checked_sub(value.size()).ok_or(Fault::TooLarge)?;
                Ok(value.clone())
            }
            Token::Sign('[') => separated(tokens, ']', |tokens| self.sum(tokens, depth + 1)).map(Value::List),
            Token::Sign('(') => {
                let value = self.sum(tokens, depth + 1)?;
                if eat(tokens, ')') { Ok(value) } else { Err(Fault::Computed) }
            }
            _ => Err(Fault::Computed),
        }
    }
}

fn eat(tokens: &mut Tokens<'_, '_>, sign: char) -> bool {
    tokens.first() == Some(&Token::Sign(sign)) && tokens.split_off_first().is_some()
}

/// Items with commas between them, and perhaps after the last.
fn separated<'t, 'a, T>(
    tokens: &mut Tokens<'t, 'a>,
    close: char,
    mut item: impl FnMut(&mut Tokens<'t, 'a>) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut items = Vec::new();
    while !eat(tokens, close) {
        items.push(item(tokens)?);
        if !eat(tokens, ',') && tokens.first() != Some(&Token::Sign(close)) {
            return Err(Fault::Computed);
        }
    }
    Ok(items)
}
