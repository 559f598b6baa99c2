// What the index holds of a text: a number for each word, for its beginning, and for each pair of
// neighbours. The pairs keep a phrase of common words quick. Different texts can share numbers, so
// `findExcerpt` has the last word. A change here needs a migration that indexes every run again.
import { type Phrase, PREFIX_LENGTH } from './phrases.js';
import { splitWords } from './words.js';

/** What is known of a trial for good, so that the index can narrow by it too. */
export type SearchFacets = Partial<Record<'agent' | 'run' | 'scenario' | 'branch', string | null>>;

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/** Each project has numbers of its own, so that a search does not slow as other projects grow. */
export class SearchTerms {
  private readonly seed: number;

  constructor(projectId: string) {
    this.seed = hash(FNV_OFFSET, projectId);
  }

  ofTexts(texts: readonly string[], facets: SearchFacets): number[] {
    const terms = new Set(this.ofFacets(facets));
    for (const text of texts) {
      const words = splitWords(text).map(({ form }) => form);
      for (const term of this.ofWords(words)) terms.add(term);
      for (const word of words) {
        if (word.length >= PREFIX_LENGTH) terms.add(this.ofBeginning(word));
      }
    }
    return [...terms];
  }

  /** Every trial that has the phrases and the facets has all of these. */
  ofSearch(phrases: readonly Phrase[], facets: SearchFacets): number[] {
    const terms = phrases.flatMap(({ words, isOpen }) =>
      isOpen
        ? [...this.ofWords(words.slice(0, -1)), this.ofBeginning(words.at(-1) ?? '')]
        : this.ofWords(words),
    );
    return [...new Set([...terms, ...this.ofFacets(facets)])];
  }

  private ofWords(words: readonly string[]): number[] {
    const terms: number[] = [];
    let before: number | undefined;
    for (const word of words) {
      if (before !== undefined) terms.push(hash(hash(before, ' '), word));
      before = hash(this.seed, word);
      terms.push(before);
    }
    return terms;
  }

  private ofBeginning(word: string): number {
    return hash(hash(this.seed, word.slice(0, PREFIX_LENGTH)), '*');
  }

  private ofFacets(facets: SearchFacets): number[] {
    return Object.entries(facets).flatMap(([name, value]) =>
      value ? hash(this.seed, `${name}=${value}`) : [],
    );
  }
}

/** FNV-1a, continued from `state`, as a signed 32-bit number. */
function hash(state: number, text: string): number {
  for (let at = 0; at < text.length; at++) {
    state = Math.imul(state ^ text.charCodeAt(at), FNV_PRIME);
  }
  return state;
}
