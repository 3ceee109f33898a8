package io.tenon.connect.converters.json.schema;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** A registered JSON Schema with its references. Not thread-safe. */
public final class ParsedJsonSchema {
  private final Object definition;
  private final JsonShape root;

  /** Throws {@code BadRecordException} if the schema is not JSON, or is past a limit. */
  public ParsedJsonSchema(String text, Map<String, String> references) {
    definition = List.of(text, references);
    root = new JsonShapes(new SchemaDocuments(text, references)).root();
  }

  /** {@code defaults} reads JSON text as a value of a schema. */
  public JsonTranslation translate(
      Amendments amendments, BiFunction<Schema, String, @Nullable Object> defaults) {
    return new JsonToConnectSchema(amendments, definition, defaults).translate(root);
  }

  /** Returns what a message, which was read without a schema, needs beyond the schema's types. */
  public Amendments survey(@Nullable Object message, boolean keepsUnlisted) {
    return MessageSurvey.of(root, message, keepsUnlisted);
  }
}
