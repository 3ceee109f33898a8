// One rule for each level of precedence, with loops and no left recursion: a long chain of
// operators then needs no stack, and three tokens decide every choice.
grammar Sql;

options { caseInsensitive = true; }

statement
  : SELECT item (',' item)*
    (FROM source=name (AS alias=name | bareAlias=(WORD | QUOTED))?)?
    (WHERE where=expression)?
    (PARTITION BY keys+=expression (',' keys+=expression)*)?
    (EMIT CHANGES)? ';'? EOF
  ;

formula : expression EOF ;

item
  : star='*'
  | expression (AS alias=name | bareAlias=(WORD | QUOTED))?
  ;

expression  : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation    : NOT* concatenation test? ;

test
  : operator=('=' | '!=' | '<>' | '<' | '<=' | '>' | '>=') concatenation  # comparison
  | IS NOT? NULL                                                          # isNull
  | IS NOT? DISTINCT FROM concatenation                                   # isDistinct
  | NOT? IN '(' expressions ')'                                           # in
  | NOT? BETWEEN low=concatenation AND high=concatenation                 # between
  | NOT? LIKE concatenation (ESCAPE TEXT)?                                # like
  ;

concatenation : sum (operators+='||' sum)* ;
sum           : product (operators+=('+' | '-') product)* ;
product       : signed (operators+=('*' | '/' | '%') signed)* ;
signed        : signs+=('+' | '-')* primary step* ;

// A star after a name is the whole of an item; the tree builder refuses it anywhere else.
step
  : arrow=('->' | '.') (anyName | star='*')
  | '[' expression ']'
  ;

primary
  : token=(NUMBER | TEXT | NULL | TRUE | FALSE)                                    # literal
  | WORD TEXT                                                                      # typedLiteral
  | '(' expression ')'                                                             # parenthesized
  | CASE subject=expression? when+ (ELSE otherwise=expression)? END                # case
  | CAST '(' expression AS type ')'                                                # cast
  | ARRAY '[' expressions? ']'                                                     # array
  | MAP '(' (expression ':=' expression (',' expression ':=' expression)*)? ')'    # map
  | STRUCT '(' (anyName ':=' expression (',' anyName ':=' expression)*)? ')'       # struct
  | WORD '(' (expressions | star='*')? ')'                                         # call
  | name                                                                           # column
  ;

when        : WHEN expression THEN expression ;
expressions : expression (',' expression)* ;

// The converters' notation reads these tokens.
type : (~('(' | ')') | '(' ~('(' | ')')* ')')+ ;

name    : WORD | QUOTED | BY | CHANGES | EMIT | END | ESCAPE | MAP | PARTITION | STRUCT ;
anyName
  : name | AND | ARRAY | AS | BETWEEN | CASE | CAST | DISTINCT | ELSE | FALSE | FROM | IN | IS
  | LIKE | NOT | NULL | OR | SELECT | THEN | TRUE | WHEN | WHERE
  ;

AND : 'AND' ;
ARRAY : 'ARRAY' ;
AS : 'AS' ;
BETWEEN : 'BETWEEN' ;
BY : 'BY' ;
CASE : 'CASE' ;
CAST : 'CAST' ;
CHANGES : 'CHANGES' ;
DISTINCT : 'DISTINCT' ;
ELSE : 'ELSE' ;
EMIT : 'EMIT' ;
END : 'END' ;
ESCAPE : 'ESCAPE' ;
FALSE : 'FALSE' ;
FROM : 'FROM' ;
IN : 'IN' ;
IS : 'IS' ;
LIKE : 'LIKE' ;
MAP : 'MAP' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
OR : 'OR' ;
PARTITION : 'PARTITION' ;
SELECT : 'SELECT' ;
STRUCT : 'STRUCT' ;
THEN : 'THEN' ;
TRUE : 'TRUE' ;
WHEN : 'WHEN' ;
WHERE : 'WHERE' ;

NUMBER : (DIGITS ('.' DIGITS?)? | '.' DIGITS) ('E' [+-]? DIGITS)? ;
WORD options { caseInsensitive = false; } : [\p{L}_@] [\p{L}\p{M}\p{N}_@]* ;
TEXT   : '\'' (~'\'' | '\'\'')* '\'' ;
QUOTED : '`' (~'`' | '``')+ '`' | '"' (~'"' | '""')+ '"' ;

// So that 1x is a mistake, and not 1 AS x.
JUNK : NUMBER WORD ;

SPACE   : [\p{White_Space}]+ -> skip ;
COMMENT : ('--' ~[\r\n]* | '/*' .*? '*/') -> skip ;
OTHER   : . ;

fragment DIGITS : [0-9]+ ;
