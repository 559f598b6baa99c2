import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DIST, ROOT } from './paths.js';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENSE_FILE = /^(licen[cs]e|copying|notice)/i;

/**
 * Writes the licences of the packages that are bundled. Vite does the same for the web UI.
 * @param {string[]} bundled files, relative to the root
 */
export function writeLicenses(bundled) {
  const folders = new Set(bundled.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const sections = [...folders].sort().map((folder) => describe(join(ROOT, folder)));
  const heading =
    "# Licences\n\nThe CLI and the server bundle these packages. The web UI's are in web/licenses.md.";
  writeFileSync(join(DIST, 'licenses.md'), `${[heading, ...sections].join('\n\n')}\n`);
}

/**
 * @param {string} folder
 * @returns {string}
 */
function describe(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENSE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  const kind = typeof license === 'string' ? ` (${license})` : '';
  return [`## ${name} ${version}${kind}`, ...texts].join('\n\n');
}
