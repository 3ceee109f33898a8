package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.MergeSpec;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes of one kind and shape to one table, which one statement can make.
 *
 * @param key the columns that find a row
 * @param wholeKeys known where the key is one whole number and the kind is not an insert
 * @param step null for most batches
 */
public record StatementBatch(
    Table table,
    Kind kind,
    RowShape shape,
    List<Integer> key,
    MergeSpec mergeSpec,
    LazyRows rows,
    Order order,
    @Nullable WholeKeys wholeKeys,
    @Nullable Step step) {
  public StatementBatch(
      Table table,
      Kind kind,
      RowShape shape,
      List<Integer> key,
      MergeSpec mergeSpec,
      LazyRows rows,
      Order order,
      @Nullable WholeKeys wholeKeys) {
    this(table, kind, shape, key, mergeSpec, rows, order, wholeKeys, null);
  }

  /** What a batch needs beyond the plain statement of its kind. */
  public sealed interface Step {}

  /**
   * Each row deletes one stored row that equals it in the shape's columns, or all rows if there are
   * no such columns.
   */
  public record EqualRowDeletes() implements Step {}

  /**
   * The batch's one row is a half of a change of key.
   *
   * @param otherKey a row with the other half's key, or null if that is not known
   * @param savesValues whether this is a delete whose create may leave values out as unchanged
   */
  @SuppressWarnings("ArrayRecordComponent") // Steps are never compared.
  public record HalfOfKeyChange(
      String id, @Nullable Object @Nullable [] otherKey, boolean savesValues) implements Step {}

  public StatementBatch with(Step other) {
    return new StatementBatch(table, kind, shape, key, mergeSpec, rows, order, wholeKeys, other);
  }

  /** Whether each row must find a stored one, to take an unchanged value from. */
  public boolean needsStoredRows() {
    return kind == Kind.UPSERT && !shape.unchanged().isEmpty();
  }

  /** The rows from one index up to, and without, another. */
  public StatementBatch slice(int from, int to) {
    return new StatementBatch(
        table, kind, shape, key, mergeSpec, rows.slice(from, to), order, null, step);
  }

  /** The key of each row. */
  @SuppressWarnings("ArrayRecordComponent") // Keys are never compared.
  public record WholeKeys(long[] keys) {
    public long lowest() {
      return LongStream.of(keys).min().orElseThrow();
    }

    public long highest() {
      return LongStream.of(keys).max().orElseThrow();
    }

    /** The index from which all rows have a key above this one. */
    public int firstAbove(long key) {
      int first = keys.length;
      while (first > 0 && keys[first - 1] > key) {
        first--;
      }
      return first;
    }
  }

  /** What to do with each row. */
  public enum Kind {
    INSERT,
    /** An insert that leaves a stored row of the same key alone. */
    INSERT_IF_ABSENT,
    UPSERT,
    /** An upsert that skips a key with no stored row. */
    UPDATE,
    DELETE,
    /**
     * Deletes every row, or if the shape has a version, every row whose version is not higher. If
     * the shape has nulled columns, it sets those to null in every row instead.
     */
    TRUNCATE;

    public boolean removesRows() {
      return this == DELETE || this == TRUNCATE;
    }
  }

  /** How much of the rows' order matters. */
  public enum Order {
    /** Keys are distinct and rows do not affect one another. */
    ANY,
    /** One statement is enough if it takes the rows in order. */
    KEPT,
    /** Each row must see what the one before it did. */
    ONE_BY_ONE
  }

  /** The columns that cannot hold a null, and to which the row at this index gives one. */
  public List<Integer> requiredColumnsWithNull(int index) {
    @Nullable Object[] row = rows.assemble(index);
    List<Integer> found = new ArrayList<>();
    for (int i = 0; i < row.length && !kind.removesRows(); i++) {
      Column column = table.columns().get(i);
      boolean getsNull =
          shape.written().get(i)
              ? row[i] == null
              : !column.hasDefault()
                  && !column.computed()
                  && !shape.unchanged().get(i)
                  && kind != Kind.UPDATE;
      if (getsNull && !column.nullable()) {
        found.add(i);
      }
    }
    return found;
  }
}
