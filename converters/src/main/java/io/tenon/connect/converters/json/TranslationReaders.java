package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.FieldMatcher;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.SelfReference;
import io.tenon.connect.converters.json.schema.JsonKind;
import io.tenon.connect.converters.json.schema.JsonScalarTypes;
import io.tenon.connect.converters.json.schema.JsonTranslation;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Numbers;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Plans the reading of those parts of a Connect schema that come from a registered JSON Schema. */
final class TranslationReaders implements JsonReadPlans.Planner {
  /** A double keeps any 15 digits. */
  private static final int SURELY_EXACT_LENGTH = 15;

  private final JsonTranslation translation;
  private final JsonReadPlans.Settings settings;
  private final IdentityHashMap<Schema, JsonValueReader> references = new IdentityHashMap<>();

  TranslationReaders(
      JsonTranslation translation,
      boolean refusesUnknown,
      NullHandling nulls,
      AllocationLimit allocations) {
    this.translation = translation;
    settings = JsonReadPlans.Settings.ofKafka(refusesUnknown, nulls, allocations).with(this);
  }

  JsonReadPlans.Settings settings() {
    return settings;
  }

  @Override
  public @Nullable JsonValueReader plan(Schema schema) {
    JsonTranslation.Encoding encoding = translation.encodingOf(schema);
    if (encoding == null) {
      return null;
    }
    return switch (encoding) {
      case ANY -> JsonText::compact;
      case EXACT_DOUBLE -> exactDouble(JsonReadPlans.byType(schema, settings));
      case UNION -> union(schema);
      case CONNECT ->
          schema.type() == Schema.Type.STRUCT
              ? struct(schema)
              : JsonReadPlans.byType(schema, settings);
    };
  }

  /** A reference is planned on first use, because the Struct that it names contains it. */
  private JsonValueReader struct(Schema schema) {
    if (!(schema instanceof SelfReference)) {
      return new StructReader(
          schema, settings, FieldMatcher.exact(schema, settings.refusesUnknown()));
    }
    return in ->
        references
            .computeIfAbsent(
                schema,
                absent ->
                    new StructReader(
                        schema, settings, FieldMatcher.exact(schema, settings.refusesUnknown())))
            .read(in);
  }

  private static JsonValueReader exactDouble(JsonValueReader nearest) {
    return in -> {
      if (in.currentToken().isNumeric()
          && in.getTextLength() > SURELY_EXACT_LENGTH
          && SchemalessReader.read(in) instanceof Number number
          && !(number instanceof Double)
          && !JsonScalarTypes.fitsDouble(Numbers.toDecimal(number))) {
        throw new BadRecordException("the number has more digits than a double keeps");
      }
      return nearest.read(in);
    };
  }

  private JsonValueReader union(Schema schema) {
    List<JsonKind> kinds = translation.branchesOf(schema);
    List<JsonValueReader> branches =
        schema.fields().stream().map(field -> JsonReadPlans.of(field.schema(), settings)).toList();
    return in -> {
      int index = kinds.indexOf(kindOf(in));
      if (index < 0) {
        throw JsonText.expected("one of " + kinds.toString().toLowerCase(Locale.ROOT), in);
      }
      settings.allocations().spend(1);
      return new Struct(schema).put(schema.fields().get(index), branches.get(index).read(in));
    };
  }

  private static JsonKind kindOf(JsonParser in) {
    return switch (in.currentToken()) {
      case START_OBJECT -> JsonKind.OBJECT;
      case START_ARRAY -> JsonKind.ARRAY;
      case VALUE_STRING -> JsonKind.STRING;
      case VALUE_TRUE, VALUE_FALSE -> JsonKind.BOOLEAN;
      default -> JsonKind.NUMBER;
    };
  }
}
