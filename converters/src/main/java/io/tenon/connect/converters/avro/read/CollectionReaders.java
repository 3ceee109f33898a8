package io.tenon.connect.converters.avro.read;

import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decodes arrays and maps block by block. A collection grows as its values are decoded, and is
 * never sized from the count that the message claims.
 */
final class CollectionReaders {
  private CollectionReaders() {}

  static AvroValueReader array(AvroValueReader element) {
    return in -> {
      List<@Nullable Object> list = new ArrayList<>();
      in.nesting.enter();
      for (int count = in.readBlock(); count > 0; count = in.readBlock()) {
        try {
          for (int i = 0; i < count; i++) {
            list.add(element.read(in));
          }
        } catch (BadRecordException e) {
          throw ValuePaths.atIndex(list.size(), e);
        }
      }
      in.nesting.leave();
      return list;
    };
  }

  /**
   * Also reads an array of key-value records, which is encoded like a map except for the type of
   * its keys.
   */
  static AvroValueReader map(AvroValueReader keys, AvroValueReader values) {
    return in -> {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      in.nesting.enter();
      for (int count = in.readBlock(); count > 0; count = in.readBlock()) {
        for (int i = 0; i < count; i++) {
          Object key = keys.read(in);
          try {
            map.put(key, values.read(in));
          } catch (BadRecordException e) {
            throw ValuePaths.inField(String.valueOf(key), e);
          }
        }
      }
      in.nesting.leave();
      return map;
    };
  }
}
