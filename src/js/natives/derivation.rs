//! PBKDF2, as RFC 8018 gives it. The loop is here so that an interrupt can end it.

use std::hash::Hash;
use std::io;

use hmac::digest::KeyInit;
use hmac::{Hmac, Mac};

use crate::js::bundle::Bundle;
use crate::limits::Interrupt;

/// How long Node takes for one iteration on one block, in milliseconds.
const MS_PER_ITERATION: f64 = 0.000_25;
/// Nothing counts the keys that a bundle keeps, so it keeps only small ones that are slow to derive.
const LONGEST_KEPT_KEY: usize = 1024;
const FEWEST_ITERATIONS_OF_A_KEPT_KEY: u32 = 100;

#[derive(Hash)]
pub(super) struct Derivation {
    pub password: Vec<u8>,
    pub salt: Vec<u8>,
    pub iterations: u32,
    pub length: usize,
    pub digest: String,
}

impl Derivation {
    pub fn key(&self, bundle: &Bundle, interrupt: &Interrupt) -> io::Result<Vec<u8>> {
        if !bundle.setting().simulated
            || self.length > LONGEST_KEPT_KEY
            || self.iterations < FEWEST_ITERATIONS_OF_A_KEPT_KEY
        {
            return self.derive(interrupt);
        }
        let (name, mut keys) = (self.fingerprint(), bundle.keys());
        if let Some(known) = keys.get(&name) {
            return Ok(known.clone());
        }
        self.derive(interrupt).inspect(|key| _ = keys.insert(name, key.clone()))
    }

    pub fn ms(&self) -> f64 {
        let block =
            self.digest.trim_start_matches("sha").parse::<usize>().map_or(20, |bits| (bits / 8).max(20));
        f64::from(self.iterations) * self.length.div_ceil(block) as f64 * MS_PER_ITERATION
    }

    fn fingerprint(&self) -> Vec<u8> {
        let mut state = xxhash_rust::xxh3::Xxh3Default::new();
        self.hash(&mut state);
        state.digest128().to_le_bytes().into()
    }

    fn derive(&self, interrupt: &Interrupt) -> io::Result<Vec<u8>> {
        match &*self.digest {
            "sha1" => self.derive_with::<Hmac<sha1::Sha1>>(interrupt),
            "sha224" => self.derive_with::<Hmac<sha2::Sha224>>(interrupt),
            "sha256" => self.derive_with::<Hmac<sha2::Sha256>>(interrupt),
            "sha384" => self.derive_with::<Hmac<sha2::Sha384>>(interrupt),
            _ => self.derive_with::<Hmac<sha2::Sha512>>(interrupt),
        }
    }

    fn derive_with<M: Mac + KeyInit + Clone>(&self, interrupt: &Interrupt) -> io::Result<Vec<u8>> {
        let keyed = <M as Mac>::new_from_slice(&self.password).map_err(|_| io::ErrorKind::InvalidInput)?;
        let salted = keyed.clone().chain_update(&self.salt);
        let mut key = vec![0; self.length];
        for (number, block) in (1u32..).zip(key.chunks_mut(M::output_size())) {
            let mut round = salted.clone().chain_update(number.to_be_bytes());
            for _ in 0..self.iterations {
                interrupt.check()?;
                let output = round.finalize().into_bytes();
                block.iter_mut().zip(&output).for_each(|(byte, other)| *byte ^= other);
                round = keyed.clone().chain_update(&output);
            }
        }
        Ok(key)
    }
}
