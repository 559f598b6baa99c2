// The entry of `rookery-server`.
import './require-unix.js';
import { IS_BUILT, IS_INSTALLED } from './paths.js';
import { startWorkingCopy } from './working-copy.js';

await (IS_INSTALLED && !IS_BUILT ? startWorkingCopy('serve.js') : import('./serve.js'));
