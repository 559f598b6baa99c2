// The entry of `rookery`. Once built, it needs nothing but Node 20.
import { CLI_SCRIPT, IS_BUILT, IS_INSTALLED } from './paths.js';
import { runBundle } from './run-bundle.js';

if (IS_INSTALLED && !IS_BUILT) {
  await (await import('./working-copy.js')).startWorkingCopy('cli.js');
} else {
  if (!IS_BUILT) await (await import('./prepare.js')).prepare({ withServices: false });
  runBundle(CLI_SCRIPT);
}
