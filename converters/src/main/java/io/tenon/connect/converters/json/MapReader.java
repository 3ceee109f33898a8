package io.tenon.connect.converters.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a map from an object, from Kafka's pairs, or from Confluent's key and value objects. */
final class MapReader implements JsonValueReader {
  private final JsonValueReader keys;
  private final JsonValueReader values;
  private final @Nullable Coercion keyOfName;

  MapReader(Schema schema, JsonReadPlans.Settings settings) {
    keys = JsonReadPlans.of(schema.keySchema(), settings);
    values = JsonReadPlans.of(schema.valueSchema(), settings);
    keyOfName =
        schema.keySchema().type().isPrimitive()
            ? settings.scalars().of(schema.keySchema()).from(null)
            : null;
  }

  @Override
  public Object read(JsonParser in) throws IOException {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    if (in.isExpectedStartObjectToken() && keyOfName != null) {
      for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
        in.nextToken();
        put(map, keyOfName.apply(name), values.read(in));
      }
    } else if (in.isExpectedStartArrayToken()) {
      while (in.nextToken() != JsonToken.END_ARRAY) {
        if (in.isExpectedStartArrayToken()) {
          readPair(in, map);
        } else {
          readEntry(in, map);
        }
      }
    } else {
      throw JsonText.expected(keyOfName == null ? "an array of keys and values" : "an object", in);
    }
    return map;
  }

  private void readPair(JsonParser in, Map<@Nullable Object, @Nullable Object> map)
      throws IOException {
    require(in.nextToken() != JsonToken.END_ARRAY);
    Object key = keys.read(in);
    require(in.nextToken() != JsonToken.END_ARRAY);
    put(map, key, values.read(in));
    require(in.nextToken() == JsonToken.END_ARRAY);
  }

  private void readEntry(JsonParser in, Map<@Nullable Object, @Nullable Object> map)
      throws IOException {
    require(in.isExpectedStartObjectToken());
    Map<String, @Nullable Object> entry = new HashMap<>();
    for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
      require(name.equals("key") || name.equals("value"));
      in.nextToken();
      entry.put(name, (name.equals("key") ? keys : values).read(in));
    }
    require(entry.size() == 2);
    put(map, entry.get("key"), entry.get("value"));
  }

  /** If a text key occurs twice, the last value wins, as is usual in JSON. */
  private static void put(
      Map<@Nullable Object, @Nullable Object> map, @Nullable Object key, @Nullable Object value) {
    if (!(key instanceof String) && map.containsKey(key)) {
      throw new BadRecordException("the key is the same as another once it has its type");
    }
    map.put(key, value);
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new BadRecordException("an entry of a map in an array must be a key and a value");
    }
  }
}
