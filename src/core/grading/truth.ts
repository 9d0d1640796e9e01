/** True, false, or why the evidence does not tell. No negation turns the third into a pass. */
export type Truth = boolean | string;

export const negate = (truth: Truth): Truth => (typeof truth === "string" ? truth : !truth);

export const both = (a: Truth, b: Truth): Truth => (a === true || b === false ? b : a);
export const either = (a: Truth, b: Truth): Truth => (a === false || b === true ? b : a);

export function all<T>(items: readonly T[], test: (item: T, index: number) => Truth): Truth {
  let truth: Truth = true;
  for (let index = 0; index < items.length && truth !== false; index++)
    truth = both(truth, test(items[index] as T, index));
  return truth;
}

export const any = <T>(items: readonly T[], test: (item: T) => Truth): Truth =>
  negate(all(items, (item) => negate(test(item))));
