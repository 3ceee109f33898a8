package io.tenon.connect.core.stage;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A transform or a predicate whose options name columns of the records that it gets. */
public interface ReadsColumns {
  /**
   * Checks valid options against the columns that are declared for the input. Throws {@link
   * io.tenon.connect.core.config.OptionException} for a column that no record can have.
   *
   * @param input null if nothing is declared before this plugin
   * @return the columns of the records that leave, or null if only the records can tell them
   */
  @Nullable DeclaredColumns checkColumns(
      Map<String, String> options, @Nullable DeclaredColumns input);
}
