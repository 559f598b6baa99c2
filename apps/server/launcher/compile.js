// Builds for the image and the package, which takes no service.
import { prepare } from './prepare.js';

await prepare({ withServices: false });
