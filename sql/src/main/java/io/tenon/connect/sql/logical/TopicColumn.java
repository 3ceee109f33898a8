package io.tenon.connect.sql.logical;

import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A column of a {@link TopicRelation}.
 *
 * @param header the name of the one header that it holds. It is null if it holds all of them
 */
public record TopicColumn(String name, Schema type, RecordPart part, @Nullable String header) {
  /** Where in a record a column lies. */
  public enum RecordPart {
    KEY,
    VALUE,
    HEADERS
  }
}
