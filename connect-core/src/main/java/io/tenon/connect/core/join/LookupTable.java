package io.tenon.connect.core.join;

import io.tenon.connect.core.value.ValueType;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.jspecify.annotations.Nullable;

/**
 * The table side of a join. Many tasks may use one at once. Its methods throw {@link
 * io.tenon.connect.core.failure.OutageException} when they cannot answer: that is never a miss.
 */
public interface LookupTable {
  /**
   * What the table takes and gives.
   *
   * @param keyTypes for each condition of the join
   * @param columns the selected columns, under their names in the output, each optional
   */
  record Signature(String table, List<ValueType> keyTypes, List<Field> columns) {}

  /** The same for as long as the table is open. */
  Signature signature();

  /** The rows of a coerced key. Two are enough to show that there are several. */
  List<@Nullable Object[]> find(Object[] key);
}
