package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Mismatch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Coercions of the members of arrays and maps. */
final class Nested {
  private Nested() {}

  static @Nullable Object apply(Coercion coercion, @Nullable Object member) {
    return member == null ? null : coercion.apply(member);
  }

  static List<?> list(Object value) {
    if (value instanceof List<?> list) {
      return list;
    }
    throw Mismatch.expected("an array", value);
  }

  static Map<?, ?> map(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map;
    }
    throw Mismatch.expected("a map", value);
  }

  static Coercion eachElement(Coercion element) {
    return value -> list(value).stream().map(member -> apply(element, member)).toList();
  }

  static Coercion eachEntry(Coercion key, Coercion member) {
    return value -> {
      Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
      Map<?, ?> map = map(value);
      map.forEach((name, held) -> copy.put(apply(key, name), apply(member, held)));
      if (copy.size() < map.size()) {
        throw new BadRecordException("two keys of the map would become one");
      }
      return copy;
    };
  }
}
