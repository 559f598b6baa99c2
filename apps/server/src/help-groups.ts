import type { HelpGroup } from '../../cli/src/help/help.js';

export const HELP_GROUPS: HelpGroup[] = [
  {
    heading: 'Run a server',
    examples: ['up', 'up --demo', 'migrate', 'api', 'worker'],
  },
  {
    heading: 'Let people in',
    examples: [
      'bootstrap --org acme --email owner@example.com',
      'org create --org acme --email owner@example.com',
      'org list',
      'sign-in-link --org acme --email owner@example.com',
    ],
  },
  {
    heading: "Set an org's limits",
    examples: [
      'credits grant --org acme --amount 2000',
      "credits adjust --org acme --amount -500 --note 'Granted twice'",
      'credits check --org acme',
      'quota acme 10GiB',
    ],
  },
  {
    heading: 'Look after the data',
    examples: [
      'backup backups/monday',
      'restore backups/monday',
      'check --org acme',
      'collect --org acme',
      'jobs list',
      'jobs retry --all',
      'keys list',
      'keys rotate',
      'keys revoke KEY',
    ],
  },
];
