import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Pages } from '#pages';
import { CliError } from '../cli-error.js';

/** They are built beside the CLI's bundle, unless the user says otherwise. */
export function requirePages(env: NodeJS.ProcessEnv): Pages {
  const folder = resolve(env.ROOKERY_PAGES_DIR || fileURLToPath(new URL('web', import.meta.url)));
  if (existsSync(join(folder, 'index.html'))) return new Pages(folder, 'local');
  throw new CliError(
    'pages_missing',
    `The web pages are not in ${folder}. A lone CLI file does not include them.`,
    "Use the `rookery` of a clone or of the installed package, or set ROOKERY_PAGES_DIR to a built clone's dist/web.",
  );
}
