import { z } from 'zod';
import type { Citation } from '#protocol';
import { QuoteLocator } from '../text/quote-locator.js';
import { decided, type Ruling, shown, unverified } from '../checks/ruling.js';
import { withoutMarks } from './check-codes.js';
import { type CallFacts, findCut } from './find-cut.js';
import type { Question } from './prompt.js';
import { readJsonReply } from './read-json-reply.js';

const MAX_CITATIONS = 20;
/** A shorter quote is found in any file, and so proves nothing. */
const MIN_QUOTE_CHARACTERS = 3;
const LETTER = /[\p{L}\p{N}]/gu;
/** One of these counts as two letters: most Chinese words have two characters. */
const SYLLABLE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

/**
 * Reasoning comes first, so that the verdict is written after it. The codes come last, since a
 * server may drop the start of the prompt while the reply is being written.
 */
export const JudgeReply = z.object({
  reasoning: z.string(),
  citations: z.array(z.object({ file: z.string(), quote: z.string() })),
  verdict: z.enum(['pass', 'fail', 'unable_to_verify']),
  check_codes: z.array(z.string()),
});

/** Not every server holds a model to the schema, so the codes are taken in any form. */
export const WithCodes = z.object({
  check_codes: z
    .unknown()
    .optional()
    .transform((given): string[] => JSON.stringify(given ?? '').match(/\d+/g) ?? []),
});

const GivenReply = JudgeReply.extend({
  ...WithCodes.shape,
  verdict: z.string().transform(spellVerdict).pipe(JudgeReply.shape.verdict),
});

type Cited = Pick<z.infer<typeof JudgeReply>, 'citations' | 'check_codes'>;

/** A model call as it is stored, under any version of the prompt. */
export interface RecordedCall extends CallFacts {
  rawReply: string;
  /** Anything but `stop` means that the model did not finish its answer. */
  finishReason: string;
}

/** A Pass or a Fail stands only when every quote is in the files that the model was shown. */
export function gradeReply(raw: RecordedCall, question: Question): Ruling {
  // A mere doubt does not lift a Fail, which would let an uploaded Pass through the gate.
  const read = readModelReply(raw, question, GivenReply, ({ verdict }) => verdict === 'fail');
  if (!('reply' in read)) return read;
  const { verdict, reasoning, citations } = read.reply;
  if (verdict === 'unable_to_verify') return unverified('undecidable', reasoning);
  const found = locateCitations(citations, question);
  return typeof found === 'string'
    ? unverified('quote_not_found', `The model said ${verdict}, but ${found}.`)
    : decided(verdict === 'pass', reasoning, found);
}

/**
 * The reply, if the model finished it and read the whole prompt. `outlivesDoubt` says whether it
 * stands where the prompt may have been cut, but nothing shows that.
 */
export function readModelReply<Reply extends Cited>(
  raw: RecordedCall,
  question: Question,
  schema: z.ZodType<Reply>,
  outlivesDoubt: (reply: Reply) => boolean = () => false,
): { reply: Reply } | Ruling {
  if (raw.finishReason === 'length') {
    const explanation =
      "The model's reply was cut off at its token limit, which its reasoning counts against. Raise the limit, or lower the effort.";
    return unverified('reply_cut_off', explanation);
  }
  if (raw.finishReason === 'content-filter') {
    return unverified('reply_refused', 'The model refused to answer.');
  }
  const reply =
    raw.finishReason === 'stop' ? schema.safeParse(readJsonReply(raw.rawReply)).data : null;
  const cut = findCut(raw, question, reply?.check_codes ?? []);
  if (cut && (cut.isCertain || !reply || !outlivesDoubt(reply))) {
    const explanation = `The model may not have read the whole prompt: ${cut.sign}. Raise its context length, and ask again with --retry.`;
    return unverified('evidence_too_long', explanation);
  }
  if (!reply || reply.citations.length > MAX_CITATIONS) {
    return unverified(
      'reply_invalid',
      "The model's reply is not a finished answer in the form asked for.",
    );
  }
  return { reply };
}

/** Each quote as its file has it. A string says what is wrong with them. */
export function locateCitations(
  given: Cited['citations'],
  question: Question,
): Citation[] | string {
  if (given.length === 0) return 'cited nothing';
  const locators = question.files.map((file) => ({
    file,
    locator: new QuoteLocator(file.path, file.bytes),
  }));
  const citations: Citation[] = [];
  for (const { file: name, quote: marked } of given) {
    const quote = withoutMarks(marked);
    const cited = locators.find(({ file }) => file.name === name || file.path === name);
    const citation = cited && findQuote(cited.locator, quote);
    if (!citation) return `${shown(quote)} is no passage of ${shown(name)}`;
    citations.push(citation);
  }
  return citations;
}

function findQuote(locator: QuoteLocator, quote: string): Citation | null {
  const weight = (quote.match(LETTER)?.length ?? 0) + (quote.match(SYLLABLE)?.length ?? 0);
  if (weight >= MIN_QUOTE_CHARACTERS) return locator.locateDespiteEmphasis(quote);
  // A reply of "42" is short, but it is all that the agent said.
  return weight > 0 ? locator.locate(JSON.stringify(quote)) : null;
}

/** "PASS", "Failed" and "Unable to Verify" each have one meaning. */
function spellVerdict(given: string): string {
  const verdict = given.trim().toLowerCase();
  return verdict.replace(/[ -]/g, '_').replace(/^(pass|fail)ed$/, '$1');
}
