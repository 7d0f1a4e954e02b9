"use strict";
// How util.inspect writes an error.

/**
 * An error of a subclass that sets no name says "Error" in its stack; show the class instead.
 * @type {(stack: string, name: string, className: string | null) => string}
 */
function withClassName(stack, name, className) {
  const isRegular =
    name.endsWith("Error") && stack.startsWith(name) && /^(:|\n|$)/.test(stack.slice(name.length));
  if (!isRegular || className === name) return stack;
  const rest = stack.slice(name.length);
  if (className === null) return `[${name}: null prototype]${rest}`;
  return className.includes(name) ? className + rest : `${className} [${name}]${rest}`;
}

/**
 * @param {import("./inspect").Context} context
 * @param {Error} error
 * @param {string | null} className
 * @param {(string | symbol)[]} ownKeys
 * @returns {import("./inspect").Shape}
 */
function errorShape(context, error, className, ownKeys) {
  const stack = error.stack ? String(error.stack) : Error.prototype.toString.call(error);
  const isInStack = (key) =>
    ["name", "message", "stack"].includes(key) &&
    typeof error[key] === "string" &&
    stack.includes(error[key]);
  const keys = ownKeys.filter((key) => context.showHidden || !isInStack(key));
  if ("cause" in error && !keys.includes("cause")) keys.push("cause");
  if ("errors" in error && Array.isArray(error.errors) && !keys.includes("errors")) keys.push("errors");

  const text = withClassName(stack, String(error.name ?? className ?? ""), className);
  const message = typeof error.message === "string" ? error.message : "";
  const messageAt = text.indexOf(message);
  const hasFrames = text.includes("\n    at", messageAt < 0 ? 0 : messageAt + message.length);
  const label = (hasFrames ? text : `[${text}]`).replaceAll("\n", `\n${" ".repeat(context.indent)}`);
  return { label, keys };
}

module.exports = { errorShape };
