/**
 * A key as the shortcuts name it. A Latin letter goes by what it types, so Dvorak and AZERTY keep
 * their T. A letter of another script goes by its place, where the Latin one is printed too.
 */
export function keyName({ key, code }: Pick<KeyboardEvent, "key" | "code">): string {
  if (/^[\p{L}\p{M}]$/u.test(key) && !/\p{Script=Latin}/u.test(key) && code.startsWith("Key")) {
    return code.slice("Key".length);
  }
  return key.length === 1 ? key.toUpperCase() : key;
}
