package io.tenon.connect.sql.logical;

import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A stream or a table, and how its rows lie in a topic.
 *
 * @param location its name in the statement that creates it
 */
public record TopicRelation(
    NodeLocation location,
    String name,
    boolean isTable,
    List<TopicColumn> columns,
    TopicProperties topic) {
  public List<RowField> fields() {
    return RowField.row(columns.stream().map(column -> new RowField(column.name(), column.type())));
  }

  /** Returns the indexes, within a row, of the columns that lie in this part of a record. */
  public int[] indexesOf(TopicColumn.RecordPart part) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).part() == part)
        .map(i -> RowField.FIRST_COLUMN + i)
        .toArray();
  }

  /** Returns the indexes of all that a record's key gives: its columns, and its window's bounds. */
  public int[] identity() {
    return IntStream.concat(
            IntStream.of(indexesOf(TopicColumn.RecordPart.KEY)),
            topic.window() == null
                ? IntStream.empty()
                : IntStream.of(RowField.WINDOWSTART, RowField.WINDOWEND))
        .toArray();
  }

  /** Returns the column at this index of a row. */
  public TopicColumn column(int index) {
    return columns.get(index - RowField.FIRST_COLUMN);
  }
}
