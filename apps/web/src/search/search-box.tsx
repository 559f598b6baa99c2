import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { MAX_SEARCH_LENGTH } from '#protocol';
import { TextInput } from '../ui/inputs';
import { links, type Query } from '../ui/links';

interface SearchBoxProps {
  project: string;
  /** The filters to search with, and in `q` the text to begin with. */
  query?: Query;
  width?: number;
}

/** It searches on Enter, since half a word finds nothing. */
export function SearchBox({ project, query, width = 240 }: SearchBoxProps): ReactNode {
  const navigate = useNavigate();
  function open(form: FormData): void {
    const text = form.get('q');
    void navigate(
      links.search(project, { ...query, q: typeof text === 'string' ? text.trim() : '' }),
    );
  }
  return (
    <form role="search" action={open} style={{ width, maxWidth: '100%' }}>
      <TextInput
        key={query?.q}
        name="q"
        type="search"
        aria-label="Find words in the evidence"
        placeholder="Find words in the evidence"
        maxLength={MAX_SEARCH_LENGTH}
        leftSection={<Search size={15} />}
        defaultValue={query?.q ?? ''}
      />
    </form>
  );
}
