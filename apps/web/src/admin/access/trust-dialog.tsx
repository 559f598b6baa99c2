import { type ReactNode, useState } from 'react';
import { DEFAULT_SCOPES, NewCiTrust } from '#protocol';
import { api } from '../../api/client';
import { FormDialog } from '../../ui/dialogs';
import { FieldError, splitList, useFields } from '../../ui/fields';
import { NativeSelect, Textarea, TextInput } from '../../ui/inputs';
import { checkGrant, type Grant, GrantFields } from './grant';

const PROVIDERS = [
  { value: 'github', label: 'GitHub Actions' },
  { value: 'gitlab', label: 'GitLab CI' },
];

export function TrustDialog(): ReactNode {
  const [grant, setGrant] = useState<Grant>({ projects: [], scopes: DEFAULT_SCOPES });
  const { values, field } = useFields({
    name: '',
    provider: 'github',
    repository: '',
    ref: '',
    environment: '',
    issuer: '',
    claims: '',
    lifetime_minutes: '60',
  });

  function trust(): Promise<unknown> {
    checkGrant(grant);
    return api.POST('/v1/ci/trusts', {
      body: {
        name: values.name,
        provider: NewCiTrust.shape.provider.parse(values.provider),
        repository: values.repository,
        ref: values.ref || undefined,
        environment: values.environment || undefined,
        issuer: values.issuer || undefined,
        claims: readClaims(values.claims),
        projects: grant.projects ?? [],
        scopes: grant.scopes,
        lifetime_minutes: Number(values.lifetime_minutes),
      },
    });
  }

  return (
    <FormDialog title="Trust a repository" action="Trust" onSubmit={trust}>
      <TextInput required data-autofocus label="Name" {...field('name')} />
      <NativeSelect label="Provider" data={PROVIDERS} {...field('provider')} />
      <TextInput required label="Repository" placeholder="owner/name" {...field('repository')} />
      <TextInput
        label="Branch or ref"
        description="Such as main or refs/tags/v*. Left empty, any job matches, and a pull request's cannot act for the default branch."
        {...field('ref')}
      />
      <TextInput label="Environment" {...field('environment')} />
      <Textarea label="Further claims" description="One name=value a line." {...field('claims')} />
      <TextInput label="Issuer" description="For a self-hosted provider." {...field('issuer')} />
      <GrantFields grant={grant} onChange={setGrant} />
      <TextInput
        required
        type="number"
        min={1}
        label="Minutes a token lasts"
        {...field('lifetime_minutes')}
      />
    </FormDialog>
  );
}

/** A line that was dropped or overwritten would trust more jobs than were meant. */
function readClaims(text: string): Record<string, string> {
  const claims = new Map<string, string>();
  for (const line of splitList(text, /\n/)) {
    const [, name, value] = /^(\w+)\s*=\s*(.+)$/.exec(line) ?? [];
    if (!name || !value) throw new FieldError('claims', `"${line}" is not name=value`);
    if (claims.has(name)) throw new FieldError('claims', `"${name}" is given twice`);
    claims.set(name, value);
  }
  return Object.fromEntries(claims);
}
