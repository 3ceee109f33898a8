package io.tenon.connect.sql.logical;

import io.tenon.connect.sql.tree.InputReference;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;

/**
 * A column of the rows that a {@link PlanNode} gives. Every row starts with the {@link #METADATA}
 * columns.
 */
public record RowField(String name, Schema type) {
  /** The row's event time, in milliseconds. It is never null. */
  public static final int ROWTIME = 0;

  public static final int ROWPARTITION = 1;
  public static final int ROWOFFSET = 2;

  /**
   * Bytes that sort a partition's rows by offset, and the rows of different partitions by time. No
   * script can name this column. Like the two before it, it is null in the result of an aggregate.
   */
  public static final int POSITION = 3;

  /** The watermark of the row's source partition when its record was read. It decides lateness. */
  public static final int WATERMARK = 4;

  /** The headers of a stream's source record, as bytes, or null if it has none. */
  public static final int HEADERS = 5;

  /** The bounds of the row's window. A script can name them only if the rows have windows. */
  public static final int WINDOWSTART = 6;

  public static final int WINDOWEND = 7;

  public static final List<RowField> METADATA =
      List.of(
          new RowField("ROWTIME", Schema.OPTIONAL_INT64_SCHEMA),
          new RowField("ROWPARTITION", Schema.OPTIONAL_INT32_SCHEMA),
          new RowField("ROWOFFSET", Schema.OPTIONAL_INT64_SCHEMA),
          new RowField("$POSITION", Schema.OPTIONAL_BYTES_SCHEMA),
          new RowField("$WATERMARK", Schema.OPTIONAL_INT64_SCHEMA),
          new RowField("$HEADERS", Schema.OPTIONAL_BYTES_SCHEMA),
          new RowField("WINDOWSTART", Schema.OPTIONAL_INT64_SCHEMA),
          new RowField("WINDOWEND", Schema.OPTIONAL_INT64_SCHEMA));

  /** The index of the first column that is not metadata. */
  public static final int FIRST_COLUMN = METADATA.size();

  public static boolean isWindowBound(int index) {
    return index == WINDOWSTART || index == WINDOWEND;
  }

  /** Returns the fields of a row that has these columns. */
  public static List<RowField> row(Stream<RowField> columns) {
    return Stream.concat(METADATA.stream(), columns).toList();
  }

  /** Returns the expression that reads this field, which has this index in its row. */
  public InputReference at(int index, NodeLocation location) {
    return new InputReference(location, index, name, type);
  }
}
