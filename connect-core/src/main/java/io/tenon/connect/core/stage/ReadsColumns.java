package io.tenon.connect.core.stage;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A transform or a predicate whose options name columns of its input records. */
public interface ReadsColumns {
  /**
   * Checks valid options against the declared columns of the input. Throws {@link
   * io.tenon.connect.core.config.OptionException} for a column that no record can have.
   *
   * @param input null if the input's columns are unknown
   * @return the columns of the output, or null if they are unknown until records arrive
   */
  @Nullable DeclaredColumns checkColumns(
      Map<String, String> options, @Nullable DeclaredColumns input);
}
