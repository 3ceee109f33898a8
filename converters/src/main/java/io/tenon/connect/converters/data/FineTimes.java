package io.tenon.connect.converters.data;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.FineTimeSchemas;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Scalars;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Carries times that are finer than milliseconds through the reading of a message. Every format
 * reads into the declared schema, where a placeholder stands for each such time. A value that has
 * one is then copied to {@link FineTimeSchemas the schema that holds it}. Not thread-safe.
 */
@SuppressWarnings("JavaUtilDate") // Connect's own logical types use it.
public final class FineTimes {
  private final Schema declared;
  private final Schema fine;

  /** Whether a placeholder was made since the last call, perhaps for a message that then failed. */
  private boolean suspected;

  private boolean found;

  /** A Struct takes it as a time. It refuses to give milliseconds, so no digit is lost unseen. */
  private static final class Placeholder extends Date {
    private static final long serialVersionUID = 1L;

    private final Instant time;

    Placeholder(Instant time) {
      super(0);
      this.time = time;
    }

    @Override
    public Instant toInstant() {
      return time;
    }

    @Override
    public long getTime() {
      throw new BadRecordException("the time has more fractional digits than its type keeps");
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Placeholder that && time.equals(that.time);
    }

    @Override
    public int hashCode() {
      return time.hashCode();
    }
  }

  FineTimes(Schema declared) {
    this.declared = declared;
    fine = FineTimeSchemas.of(declared);
  }

  /** A time of day is given as that time on 1 January 1970. */
  Object placeholder(Instant time) {
    suspected = true;
    return new Placeholder(time);
  }

  /** Returns a value of the declared schema as Connect receives it. */
  SchemaAndValue finish(Object value) {
    if (suspected) {
      suspected = false;
      found = false;
      Object copy = copy(declared, fine, value);
      if (found) {
        return new SchemaAndValue(fine, copy);
      }
    }
    return new SchemaAndValue(declared, value);
  }

  @SuppressWarnings("ReferenceEquality") // The schemas share each part that has no time.
  private @Nullable Object copy(Schema from, Schema to, @Nullable Object value) {
    if (value == null || from == to) {
      return value;
    } else if (value instanceof Struct struct) {
      Struct result = new Struct(to);
      for (Field field : from.fields()) {
        Field target = to.fields().get(field.index());
        result.put(target, copy(field.schema(), target.schema(), struct.get(field)));
      }
      return result;
    } else if (value instanceof List<?> list) {
      List<@Nullable Object> result = new ArrayList<>();
      list.forEach(each -> result.add(copy(from.valueSchema(), to.valueSchema(), each)));
      return result;
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> result = new LinkedHashMap<>();
      map.forEach(
          (key, each) ->
              result.put(
                  copy(from.keySchema(), to.keySchema(), key),
                  copy(from.valueSchema(), to.valueSchema(), each)));
      return result;
    }
    found |= value instanceof Placeholder;
    return text(from, (Date) value);
  }

  private static Object text(Schema type, Date time) {
    if (!(time instanceof Placeholder)) {
      return Scalars.TEXT.from(type).apply(time);
    }
    return ConnectType.of(type) == ConnectType.TIME
        ? LocalTime.ofInstant(time.toInstant(), ZoneOffset.UTC).toString()
        : time.toInstant().toString();
  }
}
