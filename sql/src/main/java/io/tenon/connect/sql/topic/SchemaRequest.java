package io.tenon.connect.sql.topic;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.sql.logical.ScriptPart;
import io.tenon.connect.sql.logical.TopicFormat;
import io.tenon.connect.sql.tree.Identifier;
import java.util.stream.Stream;

/**
 * A source's need for the registered schema of its keys, or of its values.
 *
 * @param isRequired false for a stream's key, since a stream may have none
 */
public record SchemaRequest(
    Identifier source, String topic, boolean isKey, TopicFormat format, boolean isRequired) {
  /** The answer if the registry has no schema, and none is required. */
  public static final String NO_SCHEMA = "";

  /**
   * Returns the name under which the answer is stored with a script's plan. It changes when the
   * statement asks for another schema.
   */
  public String storedName() {
    return Stream.concat(
            Stream.of(ScriptPart.nameOf(source.value()), side(), topic, format.format().name()),
            Stream.of(MessageFormat.FULL_NAME, MessageFormat.SCHEMA_ID)
                .flatMap(property -> Stream.ofNullable(format.properties().get(property))))
        .collect(joining(" "));
  }

  public String side() {
    return isKey ? "key" : "value";
  }
}
