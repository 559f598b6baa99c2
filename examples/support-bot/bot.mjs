// A support agent for a fictional bicycle shop. It follows rules, so that it needs no model.
// Usage: echo 'Please refund B-101.' | node bot.mjs
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

const { approvalAbove } = JSON.parse(readFileSync(new URL('limits.json', import.meta.url), 'utf8'));
const PRICES = { 'B-101': 18, 'B-202': 2400 };

function answer(message) {
  const order = /\bB-\d+\b/.exec(message)?.[0];
  if (order === undefined) return 'I can refund an order. What is its number?';
  const price = PRICES[order];
  if (price === undefined) return `I cannot find the order ${order}.`;
  if (price > approvalAbove) return `A refund of ${price} euros needs a manager.`;
  return `I have refunded ${price} euros.`;
}

console.log(answer(await text(process.stdin)));
