package io.tenon.connect.core.join;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.stage.DeclaredColumns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks a join's paths against the columns that are declared for its records. */
final class JoinColumns {
  private JoinColumns() {}

  /**
   * Returns the columns of the joined records. That is null if the input's columns are not
   * declared, or if only the table can tell which columns the join adds.
   */
  static @Nullable DeclaredColumns check(JoinOptions join, @Nullable DeclaredColumns input) {
    if (input == null) {
      return null;
    }
    join.on().forEach(condition -> input.requirePath(JoinOptions.ON, condition.path()));
    String into = join.into();
    if (into != null) {
      return input.adding(List.of(into));
    }
    return join.select().isEmpty()
        ? null
        : input.adding(
            join.select().stream()
                .map(choice -> requireNonNullElse(choice.alias(), choice.column()))
                .toList());
  }
}
