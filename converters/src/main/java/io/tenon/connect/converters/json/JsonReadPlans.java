package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonToken;
import io.tenon.connect.converters.data.AllocationLimit;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.core.value.ScalarTypes;
import io.tenon.connect.core.value.Temporals;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Plans the reading of JSON by a schema. */
final class JsonReadPlans {
  private JsonReadPlans() {}

  /** Plans some parts of a schema in its own way. */
  @FunctionalInterface
  interface Planner {
    Planner NONE = schema -> null;

    /** Returns a reader of values other than null, or null to leave the part to its type. */
    @Nullable JsonValueReader plan(Schema schema);
  }

  /**
   * The settings for reading JSON.
   *
   * @param source the schema from which coercions are planned: null, or the marker for Debezium's
   *     values
   * @param exactEpochCounts whether a number for a date or time is already in Connect's own unit
   * @param base64Decimals whether a decimal in quotes is base64
   */
  record Settings(
      ScalarTypes scalars,
      @Nullable Schema source,
      boolean exactEpochCounts,
      boolean base64Decimals,
      boolean refusesUnknown,
      NullHandling nulls,
      AllocationLimit allocations,
      Planner planner) {
    /** Returns the settings for JSON that Kafka's JsonConverter wrote with a schema. */
    static Settings ofKafka(
        boolean refusesUnknown, NullHandling nulls, AllocationLimit allocations) {
      return new Settings(
          new ScalarTypes(Temporals.UTC_MILLIS),
          null,
          true,
          true,
          refusesUnknown,
          nulls,
          allocations,
          Planner.NONE);
    }

    Settings with(Planner other) {
      return new Settings(
          scalars,
          source,
          exactEpochCounts,
          base64Decimals,
          refusesUnknown,
          nulls,
          allocations,
          other);
    }

    Settings forField(String name) {
      return new Settings(
          scalars.forField(name),
          source,
          exactEpochCounts,
          base64Decimals,
          refusesUnknown,
          nulls,
          allocations,
          planner);
    }
  }

  static JsonValueReader of(Schema schema, Settings settings) {
    JsonValueReader own = settings.planner.plan(schema);
    JsonValueReader present = own == null ? byType(schema, settings) : own;
    return in ->
        in.hasToken(JsonToken.VALUE_NULL) ? settings.nulls.valueForNull(schema) : present.read(in);
  }

  /** The returned reader must not be called on a null token. */
  static JsonValueReader byType(Schema schema, Settings settings) {
    return switch (schema.type()) {
      case ARRAY -> array(of(schema.valueSchema(), settings));
      case MAP -> new MapReader(schema, settings);
      case STRUCT -> new StructReader(schema, settings);
      default -> JsonScalarReaders.of(schema, settings);
    };
  }

  /**
   * Plans the reading of a whole message, where null is a tombstone even if the schema is required.
   */
  static JsonValueReader forMessage(Schema schema, Settings settings) {
    JsonValueReader reader = of(schema, settings);
    return in -> {
      settings.allocations.restart();
      return in.hasToken(JsonToken.VALUE_NULL) ? null : reader.read(in);
    };
  }

  private static JsonValueReader array(JsonValueReader element) {
    return in -> {
      if (!in.isExpectedStartArrayToken()) {
        throw JsonText.expected("an array", in);
      }
      List<@Nullable Object> list = new ArrayList<>();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        list.add(element.read(in));
      }
      return list;
    };
  }
}
