package io.tenon.connect.transforms.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * One function, and its entry in the manual.
 *
 * @param signature as in {@code LPAD(text, length[, padding])}, where brackets hold what may be
 *     left out and {@code ...} repeats the last. It decides how many operands the function takes
 * @param example a call with literals, whose result the manual shows
 */
record FunctionDescriptor(
    String signature,
    String meaning,
    String example,
    Function<CallBinding, BoundExpression> binder) {
  /** Gathers the functions of one kind. */
  static final class Group {
    final String title;
    final List<FunctionDescriptor> definitions = new ArrayList<>();

    Group(String title) {
      this.title = title;
    }

    Group define(
        String signature,
        String meaning,
        String example,
        Function<CallBinding, BoundExpression> binder) {
      definitions.add(new FunctionDescriptor(signature, meaning, example, binder));
      return this;
    }

    /** Another name for the function before. */
    Group alias(String name) {
      FunctionDescriptor last = definitions.get(definitions.size() - 1);
      return define(
          last.signature.replace(last.name(), name),
          "The same as `" + last.name() + "`.",
          last.example.replace(last.name(), name),
          last.binder);
    }
  }

  String name() {
    return signature.substring(0, signature.indexOf('('));
  }

  boolean takes(int operands) {
    return operands >= names(signature.replaceFirst("\\[.*", ""))
        && (signature.contains("...") || operands <= names(signature));
  }

  private static long names(String signature) {
    return Pattern.compile("[a-z]\\w*").matcher(signature).results().count();
  }
}
