import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { CreditsText, type JudgeModel, JudgeProvider, ReasoningEffort } from '#protocol';
import { api } from '../../api/client';
import { FormDialog } from '../../ui/dialogs';
import { readField, useFields } from '../../ui/fields';
import { NativeSelect, TextInput } from '../../ui/inputs';

export const PROVIDERS: Record<JudgeProvider, string> = {
  openai_compatible: 'OpenAI-compatible',
  anthropic: 'Anthropic',
  openai: 'OpenAI',
  azure: 'Azure OpenAI',
  google: 'Google Gemini',
};

export function ModelDialog({
  current,
  onSaved,
}: {
  current: JudgeModel | null;
  onSaved: () => void;
}): ReactNode {
  const priced = current?.draws_on_balance ? current : null;
  const { values, field } = useFields({
    url: current?.url ?? '',
    provider: current?.provider ?? '',
    model: current?.model ?? '',
    key: '',
    effort: current?.effort ?? '',
    input_price: String(priced?.input_price ?? ''),
    output_price: String(priced?.output_price ?? ''),
    max_input_bytes: String(current?.max_input_bytes ?? ''),
    max_output_tokens: String(current?.max_output_tokens ?? ''),
  });
  const save = async (): Promise<void> => {
    await api.PUT('/v1/judge-model', {
      body: {
        url: values.url,
        provider: JudgeProvider.safeParse(values.provider).data,
        model: values.model,
        key: values.key || undefined,
        effort: ReasoningEffort.safeParse(values.effort).data,
        input_price: readPrice('input_price', values.input_price),
        output_price: readPrice('output_price', values.output_price),
        max_input_bytes: values.max_input_bytes ? Number(values.max_input_bytes) : undefined,
        max_output_tokens: values.max_output_tokens ? Number(values.max_output_tokens) : undefined,
      },
    });
    onSaved();
  };
  const protocols = Object.entries(PROVIDERS).map(([value, label]) => ({ value, label }));
  const price = 'Credits per million tokens. With no prices, only budgets count its calls.';
  return (
    <FormDialog title="Judge model" action="Save model" onSubmit={save}>
      <TextInput
        required
        data-autofocus
        type="url"
        label="Address"
        description="The API's base, which usually ends in /v1."
        {...field('url')}
      />
      <NativeSelect
        label="Protocol"
        data={[{ value: '', label: 'By the address' }, ...protocols]}
        {...field('provider')}
      />
      <TextInput required label="Model" {...field('model')} />
      <TextInput
        type="password"
        autoComplete="new-password"
        label="Key"
        required={current?.has_key}
        description={
          current?.has_key
            ? 'Give it again: the stored key is never reused for other settings.'
            : 'Stored encrypted, and never shown again.'
        }
        {...field('key')}
      />
      <NativeSelect
        label="Reasoning effort"
        data={[{ value: '', label: "The provider's default" }, ...ReasoningEffort.options]}
        {...field('effort')}
      />
      <SimpleGrid cols={2}>
        <TextInput label="Input price" description={price} {...field('input_price')} />
        <TextInput label="Output price" description={price} {...field('output_price')} />
        <TextInput type="number" label="Most bytes in" {...field('max_input_bytes')} />
        <TextInput type="number" label="Most tokens out" {...field('max_output_tokens')} />
      </SimpleGrid>
    </FormDialog>
  );
}

function readPrice(name: string, text: string): number | undefined {
  return text ? readField(name, CreditsText, text) : undefined;
}
