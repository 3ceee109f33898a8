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
      AllocationLimit allocations) {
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
          allocations);
    }

    Settings forField(String name) {
      return new Settings(
          scalars.forField(name),
          source,
          exactEpochCounts,
          base64Decimals,
          refusesUnknown,
          nulls,
          allocations);
    }
  }

  static JsonValueReader of(Schema schema, Settings settings) {
    JsonValueReader present =
        switch (schema.type()) {
          case ARRAY -> array(of(schema.valueSchema(), settings));
          case MAP -> new MapReader(schema, settings);
          case STRUCT -> new StructReader(schema, settings);
          default -> JsonScalarReaders.of(schema, settings);
        };
    return in ->
        in.hasToken(JsonToken.VALUE_NULL) ? settings.nulls.valueForNull(schema) : present.read(in);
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
