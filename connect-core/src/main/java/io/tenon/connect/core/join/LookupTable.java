package io.tenon.connect.core.join;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.ValueType;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.jspecify.annotations.Nullable;

/**
 * The table side of a join. Many tasks may use one at once. Its methods throw {@link
 * io.tenon.connect.core.failure.OutageException} when they cannot answer: that is never a miss.
 */
public interface LookupTable {
  /** The most rows that one key, or one query, may give. */
  int MAX_ROWS = 10_000;

  /** What a key's type gives for a value that is well formed and can equal no stored one. */
  Object NO_MATCH = new Object();

  /**
   * Gives a {@link Long}. As in SQL, a fraction or a huge number equals no integer, and is no
   * error.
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
   * What the table takes and gives.
   *
   * @param keyTypes for each condition of the join
   * @param columns the selected columns, under their names in the output, each optional. One has no
   *     schema if the table has none
   * @param timed whether each key ends with its record's timestamp, as a {@link Long}
   */
  record Signature(String table, List<ValueType> keyTypes, List<Field> columns, boolean timed) {}

  /** The same object until the table's columns change. It describes the rows of the last answer. */
  Signature signature();

  /**
   * The rows of each coerced key, up to {@link JoinOptions.Matches#rowsNeeded}. If only the first
   * keys can be answered now, the list is that much shorter, but never empty. A {@link
   * BadRecordException} stands for some of the keys, and the caller asks for fewer to find them.
   *
   * @param missAgeMs a miss that has been remembered for this long is looked up again
   */
  List<List<@Nullable Object[]>> find(List<Object[]> keys, long missAgeMs);

  /** How many rows, or keys, of this size to ask for at once. */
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
