//! Pseudonyms for students, and finding their real names in what brains and organisers write.

mod mask;

use rand::RngExt;
use rand::seq::IndexedRandom;

pub use self::mask::NameMask;

/// None of these says anything of a person's looks, wits or results.
const ADJECTIVES: &str = "\
    airy alpine amiable arctic astral autumn balmy bold brave breezy brisk calm candid cheerful \
    civic coastal cobalt cordial cosmic crisp curious dapper daring dashing deft eager earnest \
    festive floral friendly frosty gallant genial gentle gleaming graceful hardy hearty helpful \
    honest hopeful jaunty jolly jovial joyful keen kindly leafy lively loyal lunar maritime mellow \
    mighty mindful minty modest musical nimble oceanic orbital patient peaceful playful plucky \
    poetic polar polite prairie radiant rapid roaming serene silken snowy solar sparkling \
    spirited spry starry steady stellar sturdy tidal tranquil trusty upbeat valiant vernal vivid \
    wandering whistling wintry zesty";

/// Animals that are common as names or as insults are left out.
const ANIMALS: &str = "\
    albatross alpaca antelope armadillo avocet axolotl badger beluga bison bittern bobcat \
    capybara caracal caribou cheetah chickadee chinchilla chipmunk condor cormorant coyote \
    curlew dolphin dormouse dragonfly dugong echidna egret firefly flamingo gazelle gecko \
    goldfinch guanaco harrier hedgehog hoopoe hornbill ibex iguana impala jaguar kakapo kangaroo \
    kestrel kingfisher koala ladybird lapwing leopard llama lorikeet macaw mallard manta marmot \
    meerkat mongoose narwhal nautilus nuthatch ocelot octopus okapi oriole osprey otter pangolin \
    pelican penguin petrel platypus plover porpoise puffin quetzal quokka reindeer salamander \
    sandpiper seahorse serval skylark spoonbill squirrel starfish tapir terrapin toucan turnstone \
    wagtail wallaby warbler waxwing wombat";

/// After this many pseudonyms that were taken, a number is added.
const PLAIN_ATTEMPTS: u32 = 50;

/// Endless random pseudonyms, such as `brave-otter`. None has a word of `real_name`.
pub fn candidates<R: RngExt>(
    real_name: &str,
    mut random: R,
) -> impl Iterator<Item = String> + use<R> {
    let real_name = real_name.to_lowercase();
    let own: Vec<&str> = real_name.split(|c: char| !c.is_alphabetic()).collect();
    let [adjectives, animals] = [ADJECTIVES, ANIMALS]
        .map(|list| Vec::from_iter(list.split(' ').filter(|word| !own.contains(word))));
    (0..).map_while(move |attempt| {
        let adjective = adjectives.choose(&mut random)?;
        let animal = animals.choose(&mut random)?;
        Some(match attempt < PLAIN_ATTEMPTS {
            true => format!("{adjective}-{animal}"),
            false => format!("{adjective}-{animal}-{}", random.random_range(2..=attempt)),
        })
    })
}

/// Whether [`candidates`] can give this name.
pub fn is_pseudonym(name: &str) -> bool {
    let mut words = name.splitn(3, '-');
    let mut is_from =
        |list: &str| (words.next()).is_some_and(|it| list.split(' ').any(|word| word == it));
    is_from(ADJECTIVES) && is_from(ANIMALS) && words.all(|it| it.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn there_are_more_pseudonyms_than_pairs_of_words() {
        let (mut taken, mut random) = (HashSet::new(), ChaCha8Rng::seed_from_u64(1));
        for _ in 0..10_000 {
            let mut names = candidates("Brave Otter", &mut random);
            let name = names.find(|it| taken.insert(it.clone())).unwrap();
            assert!(is_pseudonym(&name) && !is_pseudonym(&format!("{name}-ada")));
            assert!(!name.contains("brave") && !name.contains("otter"), "{name}");
            assert!(taken.len() > 3000 || name.matches('-').count() == 1);
        }
    }
}
