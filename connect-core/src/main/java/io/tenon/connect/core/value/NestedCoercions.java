package io.tenon.connect.core.value;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Coercions of the members of arrays and maps. */
public final class NestedCoercions {
  private NestedCoercions() {}

  public static @Nullable Object apply(Coercion coercion, @Nullable Object member) {
    return member == null ? null : coercion.apply(member);
  }

  public static List<?> list(Object value) {
    if (value instanceof List<?> list) {
      return list;
    }
    throw TypeMismatch.expected("an array", value);
  }

  public static Map<?, ?> map(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map;
    }
    throw TypeMismatch.expected("a map", value);
  }

  public static Coercion eachElement(Coercion element) {
    return value -> list(value).stream().map(member -> apply(element, member)).toList();
  }

  public static Coercion eachEntry(Coercion key, Coercion member) {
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
