package io.tenon.connect.converters.json.schema;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.value.WireValues;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A Connect schema for a JSON Schema, with the parts of it that are not read as their Connect types
 * suggest. Those parts are known by identity, because an equal schema may be an ordinary one.
 */
public final class JsonTranslation {
  /** The parameter of a field that a message has, and that its registered schema does not list. */
  public static final String UNLISTED = "io.tenon.connect.json.unlisted";

  /** The parameter of a type that stands for a narrower one, which could not hold some value. */
  static final String WIDENED = "io.tenon.connect.json.widened";

  /** Holds the values of any amended types. */
  public static final Schema AMENDED_TEXT =
      SchemaBuilder.string().optional().parameter(WIDENED, "true").build();

  private final IdentityHashMap<Schema, Encoding> encodings = new IdentityHashMap<>();
  private final IdentityHashMap<Schema, List<JsonKind>> branches = new IdentityHashMap<>();
  private @Nullable Schema schema;

  /** How a message has a value. */
  public enum Encoding {
    /** As Kafka's JsonConverter writes the Connect type. */
    CONNECT,
    /** As any JSON, which is kept as its text. */
    ANY,
    /** As a number that must lose no digit in a double. */
    EXACT_DOUBLE,
    /** As the bare value of one branch of a union. */
    UNION
  }

  /** Whether a type was chosen for one message, so that others may have another in its place. */
  public static boolean isAmended(Schema type) {
    return WireValues.parameter(type, UNLISTED) != null
        || WireValues.parameter(type, WIDENED) != null;
  }

  /** Whether the schema, or any type in it, {@linkplain #isAmended is amended}. */
  public static boolean hasAmendedPart(Schema root) {
    Set<Schema> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Schema> unseen = new ArrayDeque<>(List.of(root));
    while (!unseen.isEmpty()) {
      Schema type = unseen.pop();
      if (isAmended(type)) {
        return true;
      } else if (type.type() == Schema.Type.STRUCT && seen.add(type)) {
        type.fields().forEach(field -> unseen.push(field.schema()));
      } else if (type.type() == Schema.Type.ARRAY || type.type() == Schema.Type.MAP) {
        unseen.push(type.valueSchema());
      }
    }
    return false;
  }

  /** Returns null if the JSON Schema gives a message no type, so that it is read without one. */
  public @Nullable Schema schema() {
    return schema;
  }

  /** Returns null for a part that does not come from the JSON Schema. */
  public @Nullable Encoding encodingOf(Schema part) {
    return encodings.get(part);
  }

  /** Returns the kind of value that each field of a union takes. */
  public List<JsonKind> branchesOf(Schema union) {
    return requireNonNull(branches.get(union));
  }

  boolean isEmpty() {
    return encodings.isEmpty();
  }

  JsonTranslation of(@Nullable Schema root) {
    schema = root;
    return this;
  }

  Schema add(Schema part, Encoding encoding) {
    encodings.put(part, encoding);
    return part;
  }

  Schema addUnion(Schema union, List<JsonKind> kinds) {
    branches.put(union, kinds);
    return add(union, Encoding.UNION);
  }
}
