package io.tenon.connect.core.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Finds misspelt option names. A plugin's options share a map with those of the worker and of
 * hosting platforms, so an unknown name is an error only if it resembles a defined option.
 */
public final class MisspeltOptions {
  /** A name that is commented out, such as {@code #query}. */
  private static final Pattern COMMENT = Pattern.compile("[#_/].*");

  private static final Pattern WORD_BREAK = Pattern.compile("[\\W_]+|(?<=[a-z])(?=[A-Z])");
  private static final int LETTERS_PER_EDIT = 16;

  private MisspeltOptions() {}

  /**
   * Returns the misspelt names among a plugin's options, including the options that it passes to
   * its converters.
   */
  public static List<OptionException> in(ConfigDef definition, Map<String, String> options) {
    return in(definition, options, name -> false);
  }

  /** Like {@link #in(ConfigDef, Map)}, but skips the names that something else reads. */
  static List<OptionException> in(
      ConfigDef definition, Map<String, String> options, Predicate<String> isReadElsewhere) {
    List<OptionException> problems = new ArrayList<>();
    List<String> prefixes = new ArrayList<>();
    for (ConfigDef.ConfigKey key : definition.configKeys().values()) {
      if (key.validator instanceof OptionGroup.PluginChoice choice) {
        prefixes.add(key.name + ".");
        String chosen = OptionValues.text(options, key.name);
        choice
            .definitionOf(chosen.isEmpty() ? String.valueOf(key.defaultValue) : chosen)
            .ifPresent(plugin -> problems.addAll(under(key.name + ".", plugin, options)));
      }
    }
    for (String name : options.keySet().stream().sorted().toList()) {
      if (!definition.names().contains(name)
          && !COMMENT.matcher(name).matches()
          && !isReadElsewhere.test(name)
          && prefixes.stream().noneMatch(name::startsWith)) {
        List<String> suggestions = suggestionsFor(name, definition.names());
        if (!suggestions.isEmpty()
            && suggestions.stream().noneMatch(option -> isHarmlessCopy(name, option, options))) {
          problems.add(noSuchOption(name, suggestions));
        }
      }
    }
    return problems;
  }

  /**
   * Returns whether an unknown name is harmless because the option that it resembles is set too.
   * Either both have the same value, or the name keeps an alternative value at hand, as {@code
   * query2} or {@code query.old} does.
   */
  private static boolean isHarmlessCopy(String name, String option, Map<String, String> options) {
    return options.containsKey(option)
        && (OptionValues.text(options, name).equals(OptionValues.text(options, option))
            || (name.startsWith(option) && !Character.isLetter(name.charAt(option.length()))));
  }

  /** Returns the misspelt names among the options with this prefix. */
  static List<OptionException> under(
      String prefix, ConfigDef definition, Map<String, String> options) {
    Map<String, String> own =
        options.keySet().stream()
            .filter(name -> name.startsWith(prefix))
            .collect(
                Collectors.toMap(
                    name -> name.substring(prefix.length()),
                    name -> OptionValues.text(options, name)));
    return in(definition, own).stream().map(problem -> problem.under(prefix)).toList();
  }

  static OptionException noSuchOption(String name, List<String> suggestions) {
    return new OptionException(
        name,
        "there is no such option"
            + (suggestions.isEmpty()
                ? ""
                : "; did you mean " + String.join(" or ", suggestions) + "?"));
  }

  /**
   * Returns the option whose letters are nearly the same, ignoring case and punctuation. If there
   * is none, returns the options that have the same words in any order, or one word more, or lack
   * only the name's last word.
   */
  static List<String> suggestionsFor(String typed, Collection<String> options) {
    String letters = letters(typed);
    List<String> spellings = options.stream().map(MisspeltOptions::letters).toList();
    String nearest =
        Spelling.nearest(letters, spellings, 1 + typed.length() / LETTERS_PER_EDIT).orElse(null);
    return options.stream()
        .filter(
            option ->
                nearest == null ? hasNearWords(typed, option) : letters(option).equals(nearest))
        .toList();
  }

  private static boolean hasNearWords(String typed, String option) {
    Set<String> given = words(typed);
    Set<String> wanted = words(option);
    boolean endsLater = typed.substring(0, Math.max(0, typed.lastIndexOf('.'))).equals(option);
    return given.size() > 1
        && wanted.size() > 1
        && (endsLater || (wanted.containsAll(given) && wanted.size() - given.size() <= 1));
  }

  private static String letters(String name) {
    return WORD_BREAK.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }

  /** A plural counts as its singular. */
  private static Set<String> words(String name) {
    return Stream.of(WORD_BREAK.split(name))
        .map(word -> word.toLowerCase(Locale.ROOT).replaceFirst("s$", ""))
        .collect(Collectors.toSet());
  }
}
