package io.tenon.connect.converters.json.schema;

import io.tenon.connect.converters.json.schema.JsonTranslation.Encoding;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.SqlType;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Combines the option {@code schema} with a registered schema. JSON shows what most values are, but
 * not the unit of a number that is a time, nor that a text is a decimal in base64. Such a column is
 * read as its registered type, and converted to its declared type afterwards.
 */
public final class DeclaredEncodings {
  private static final Set<SqlType> ENCODED =
      Set.of(
          SqlType.DECIMAL,
          SqlType.DATE,
          SqlType.TIME,
          SqlType.TIMESTAMP,
          SqlType.TIMESTAMP_WITH_ZONE);

  private final JsonTranslation result = new JsonTranslation();

  private DeclaredEncodings() {}

  /** Whether the registered schema can make a difference to how these columns are read. */
  public static boolean matterTo(Schema declared) {
    return switch (declared.type()) {
      case STRUCT -> declared.fields().stream().anyMatch(field -> matterTo(field.schema()));
      case ARRAY -> matterTo(declared.valueSchema());
      case MAP -> matterTo(declared.keySchema()) || matterTo(declared.valueSchema());
      default -> isEncoded(declared);
    };
  }

  /** The result has the declared schema itself if no column is read differently. */
  public static JsonTranslation of(Schema declared, @Nullable Schema registered) {
    DeclaredEncodings encodings = new DeclaredEncodings();
    Schema combined = encodings.combine(declared, registered);
    return encodings.result.of(encodings.result.isEmpty() ? declared : combined);
  }

  private Schema combine(Schema declared, @Nullable Schema registered) {
    if (registered == null) {
      return declared;
    } else if (declared.type().isPrimitive()) {
      return isEncoded(declared) && isEncoded(registered) && registered.type() != Schema.Type.STRING
          ? result.add(optional(registered), Encoding.CONNECT)
          : declared;
    } else if (declared.type() != registered.type()) {
      return declared;
    }
    SchemaBuilder builder =
        switch (declared.type()) {
          case ARRAY ->
              SchemaBuilder.array(combine(declared.valueSchema(), registered.valueSchema()));
          case MAP ->
              SchemaBuilder.map(
                  combine(declared.keySchema(), registered.keySchema()),
                  combine(declared.valueSchema(), registered.valueSchema()));
          default -> struct(declared, registered);
        };
    return (declared.isOptional() ? builder.optional() : builder).build();
  }

  private SchemaBuilder struct(Schema declared, Schema registered) {
    SchemaBuilder builder = SchemaBuilder.struct();
    for (Field field : declared.fields()) {
      Field match = registered.field(field.name());
      if (match == null) {
        match =
            registered.fields().stream()
                .filter(each -> each.name().equalsIgnoreCase(field.name()))
                .findFirst()
                .orElse(null);
      }
      builder.field(field.name(), combine(field.schema(), match == null ? null : match.schema()));
    }
    return builder;
  }

  /** A declared column is optional, and has no default. */
  private static Schema optional(Schema type) {
    SchemaBuilder builder =
        SchemaBuilder.type(type.type()).name(type.name()).version(type.version()).optional();
    if (type.type() == Schema.Type.STRUCT) {
      type.fields().forEach(field -> builder.field(field.name(), field.schema()));
    }
    return (type.parameters() == null ? builder : builder.parameters(type.parameters())).build();
  }

  private static boolean isEncoded(Schema schema) {
    return ENCODED.contains(ConnectType.of(schema).sqlType());
  }
}
