import type { ReactNode } from 'react';
import { TextInput } from './inputs';

/** The cap on one request to the model. */
export function BudgetInput({
  value,
  onChange,
}: {
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  return (
    <TextInput
      type="number"
      min={0}
      step="any"
      name="budget"
      label="Spend at most"
      description="In credits. Budgets apply either way"
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

export function toBudget(typed: string): number | undefined {
  return typed === '' ? undefined : Number(typed);
}
