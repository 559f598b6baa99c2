import { messageOf } from '#protocol';
import { createProgram } from './program.js';

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
