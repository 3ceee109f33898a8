package io.tenon.connect.core.join;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.ValueType;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.jspecify.annotations.Nullable;

/**
 * The table side of a join. Many tasks may use it at once. A method that cannot reach the data
 * throws {@link io.tenon.connect.core.failure.OutageException}, and never reports a miss.
 */
public interface LookupTable {
  /** The most rows that one key, or one query, may give. */
  int MAX_ROWS = 10_000;

  /** The result of coercing a key value that is well formed but can equal no stored value. */
  Object NO_MATCH = new Object();

  /**
   * Coerces a key to a {@link Long}. As in SQL, a fraction or a number out of range matches no
   * integer, and is not an error.
   */
  ValueType INTEGER_KEYS =
      schema -> {
        Coercion whole = Numbers.integer(Long.MIN_VALUE, Long.MAX_VALUE).from(schema);
        Coercion anyNumber = Numbers.DECIMAL.then(number -> NO_MATCH).from(schema);
        return value -> {
          try {
            return whole.apply(value);
          } catch (BadRecordException e) {
            return anyNumber.apply(value);
          }
        };
      };

  /**
   * Stands in a row for a valid stored value that its column's schema cannot hold. A record that
   * joins the row is a bad record, and the table's other rows can still be joined and cached.
   */
  record UnreadableValue(String problem) {}

  /**
   * The types of a table's keys, and the columns of its rows.
   *
   * @param keyTypes the type of each condition of the join
   * @param columns the selected columns, under their output names. Their schemas are optional, or
   *     null if the table has no schema
   * @param timed whether each key ends with its record's timestamp, as a {@link Long}
   */
  record Signature(String table, List<ValueType> keyTypes, List<Field> columns, boolean timed) {}

  /**
   * Describes the rows that {@link #find} last returned. It returns the same instance until the
   * table's columns change.
   */
  Signature signature();

  /**
   * Returns the rows of each coerced key, up to {@link JoinOptions.Matches#rowsNeeded} for a key.
   * If only the first keys can be answered now, the list is shorter than {@code keys}, but never
   * empty. A {@link BadRecordException} means that some key is bad, and the caller finds that key
   * by querying fewer keys.
   *
   * @param missAgeMs a miss that has been cached for this long is looked up again
   */
  List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs);

  /** How many rows or keys of this size fit into one result of 8 MiB. */
  static int rowsThatFit(long bytesEach) {
    return (int) Math.max(1, (8L << 20) / Math.max(1, bytesEach));
  }

  static BadRecordException tooManyRows() {
    return new BadRecordException(
        "the join key matches more than "
            + MAX_ROWS
            + " rows; join on more columns, or set multiple.matches=first");
  }
}
