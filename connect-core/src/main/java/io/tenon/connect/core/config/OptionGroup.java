package io.tenon.connect.core.config;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * Defines related options, each with the group, order and display name that a configuration form
 * needs.
 */
public final class OptionGroup {
  private final ConfigDef definition;
  private final String title;
  private final Importance importance;
  private int order;

  public OptionGroup(ConfigDef definition, String title) {
    this(definition, title, Importance.MEDIUM);
  }

  /**
   * The importance applies to the optional options. A required option always has high importance.
   */
  public OptionGroup(ConfigDef definition, String title, Importance importance) {
    this.definition = definition;
    this.title = title;
    this.importance = importance;
  }

  public OptionGroup required(
      String name, ConfigDef.Type type, ConfigDef.Validator validator, String doc) {
    return define(name, type, ConfigDef.NO_DEFAULT_VALUE, validator, null, doc);
  }

  public OptionGroup optional(
      String name, ConfigDef.Type type, @Nullable Object fallback, String doc) {
    return define(name, type, fallback, null, null, doc);
  }

  public OptionGroup optional(
      String name,
      ConfigDef.Type type,
      @Nullable Object fallback,
      ConfigDef.Validator validator,
      String doc) {
    return define(name, type, fallback, validator, null, doc);
  }

  /** Defines an option whose values are an enum's constants, in any letter case. */
  public <E extends Enum<E>> OptionGroup choice(
      String name, Class<E> type, @Nullable E fallback, String doc) {
    Choices choices = Choices.of(type);
    return define(name, ConfigDef.Type.STRING, spelling(fallback), choices, choices, doc);
  }

  /**
   * Defines a {@link #choice} of plugin. The chosen plugin's options are prefixed with this
   * option's name and a dot.
   */
  public <E extends Enum<E>> OptionGroup pluginChoice(
      String name,
      Class<E> type,
      @Nullable E fallback,
      Function<E, ConfigDef> definitions,
      String doc) {
    Choices choices = Choices.of(type);
    PluginChoice plugin =
        new PluginChoice(
            choices, text -> definitions.apply(Enum.valueOf(type, text.toUpperCase(Locale.ROOT))));
    return define(name, ConfigDef.Type.STRING, spelling(fallback), plugin, choices, doc);
  }

  /**
   * Defines a required choice whose values cannot be written as enum constants. Letter case is
   * ignored.
   */
  public OptionGroup requiredChoice(String name, List<String> spellings, String doc) {
    Choices choices = new Choices(spellings);
    return define(name, ConfigDef.Type.STRING, ConfigDef.NO_DEFAULT_VALUE, choices, choices, doc);
  }

  /**
   * Makes a form show the named options only while {@code parent} has one of the values. The empty
   * value means that the parent is not set. The options must be defined already. Give each option
   * only one parent, because Connect validates an option once for each parent.
   */
  public OptionGroup shownWith(String parent, List<String> values, String... names) {
    Stream.of(names).forEach(name -> OptionVisibility.restrict(definition, name, parent, values));
    return this;
  }

  /** Reads an option that {@link #choice} defined. */
  public static <E extends Enum<E>> E chosen(AbstractConfig config, String name, Class<E> type) {
    return Enum.valueOf(type, config.getString(name).toUpperCase(Locale.ROOT));
  }

  /** Accepts a number of at least 1, or null. */
  public static ConfigDef.Validator positive() {
    return (name, value) ->
        ConfigDef.Range.atLeast(1).ensureValid(name, requireNonNullElse(value, 1));
  }

  /** Accepts the text that {@code parser} reads without an {@link IllegalArgumentException}. */
  public static ConfigDef.Validator parsedBy(Consumer<String> parser) {
    return (name, value) -> {
      try {
        if (value != null) {
          parser.accept(value.toString());
        }
      } catch (IllegalArgumentException | DateTimeException e) {
        throw new ConfigException(name, value, e.getMessage());
      }
    };
  }

  private OptionGroup define(
      String name,
      ConfigDef.Type type,
      @Nullable Object fallback,
      ConfigDef.@Nullable Validator validator,
      ConfigDef.@Nullable Recommender recommender,
      String doc) {
    definition.define(
        name,
        type,
        fallback,
        validator,
        ConfigDef.NO_DEFAULT_VALUE.equals(fallback) ? Importance.HIGH : importance,
        doc,
        title,
        ++order,
        recommender == null ? ConfigDef.Width.MEDIUM : ConfigDef.Width.SHORT,
        Character.toUpperCase(name.charAt(0)) + name.substring(1).replace('.', ' '),
        recommender);
    return this;
  }

  private static @Nullable String spelling(@Nullable Enum<?> constant) {
    return constant == null ? null : constant.name().toLowerCase(Locale.ROOT);
  }

  /** The validator of a {@link #pluginChoice}. */
  record PluginChoice(Choices choices, Function<String, ConfigDef> definitions)
      implements ConfigDef.Validator {
    @Override
    public void ensureValid(String name, @Nullable Object value) {
      choices.ensureValid(name, value);
    }

    /** Returns the chosen plugin's options, or empty if the value is not one of the choices. */
    Optional<ConfigDef> definitionOf(String value) {
      return choices.spellings.stream().filter(value::equalsIgnoreCase).findAny().map(definitions);
    }
  }

  record Choices(List<String> spellings) implements ConfigDef.Validator, ConfigDef.Recommender {
    static Choices of(Class<? extends Enum<?>> type) {
      return new Choices(
          Stream.of(type.getEnumConstants())
              .map(constant -> constant.name().toLowerCase(Locale.ROOT))
              .toList());
    }

    @Override
    public void ensureValid(String name, @Nullable Object value) {
      if (value != null && !spellings.contains(value.toString().toLowerCase(Locale.ROOT))) {
        throw new ConfigException(name, value, "use one of " + String.join(", ", spellings));
      }
    }

    @Override
    public List<Object> validValues(String name, Map<String, Object> parsed) {
      return List.copyOf(spellings);
    }

    @Override
    public boolean visible(String name, Map<String, Object> parsed) {
      return true;
    }
  }
}
