"""Whether an answer is in a language that the cues cover."""

import re

from emptyhanded.evals.classifier.clauses import Clause
from emptyhanded.evals.classifier.hindi_spelling import SPELLINGS
from emptyhanded.evals.classifier.patterns import words_of
from emptyhanded.evals.classifier.vocabulary import CLASSES

# Short words and loan words that other languages have too prove nothing either way.
_SHARED = words_of("""
    a i no me do in on an as am is was so to se ne de la na ja ya ma par pa hi we of server error
    offline online timeout api database system service data status portal app login token internet
    ok email record order test information message quoted
""")
_OURS = (
    words_of(" ".join(CLASSES))
    | set(SPELLINGS.values())
    | words_of("""
        yes nope sorry thanks hello hey okay sure good great today tomorrow yesterday week month
        year day next last new two three each every after before between empty later keep take make
        use always kal aaj saath wala wali
    """)
) - _SHARED
# Common words of the languages that share our two scripts.
_THEIRS = words_of("""
    el los las una hay está están tiene tienes pude puedo para por que ningún ninguna encontré
    disponible servicio erreur fehler verweigert walang existe existen tengo pudo encontró funciona
    resultados del es su tus y pero con siento encontraron les des une est pas je vous aucun aucune
    votre vos il et du avez sont dans pour résultat rien sur der das die ist nicht keine kein keinen
    ich sie und gibt wurden konnte ein eine für mit ihr dein sind nichts gefunden não nao nenhum
    nenhuma você foi os uma seu sua há tem foram nessun nessuna non sono gli è che ci della geen
    niet het een zijn ik er uw gevonden voor opnieuw tidak ada anda saya yang untuk dengan bir yok
    için değil inga inte ingen ikke det är och jag nie brak jest się không có bạn tôi hakuna kwa ang
    mga ng ei nu sunt nincs nem illa illai ledu kono naahi aahe nathi आहे आहेत नाही नाहीत आणि
    तुमच्या तुमचे तुमची मला कोणतेही कोणतीही झाली झाला आढळले छ छैन छन् भयो गर्न कुनै तपाईंको अस्ति
    नास्ति
""")
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-z\u00c0-\u024f\u1e00-\u1eff\u0900-\u097f]")
_ACCENTED = re.compile(r"[\u00c0-\u024f\u1e00-\u1eff]")
_ENGLISH_ENDINGS = ("ing", "ed", "ly", "ness", "ght", "ty")
_ENGLISH_LETTERS = re.compile(r"th|wh|ck|ow|ew|ea|oo|sh|ph|(?:tion|sion|ment|ie)s?$")
_FEWEST_TELLING_WORDS = 3
_UNKNOWN_PER_KNOWN = 12


def is_covered(clauses: list[Clause]) -> bool:
    """Quotations, names and lists count for little: an English answer may hold foreign data."""
    spoken = [clause for clause in clauses if clause.host is None and clause.words != ("quoted",)]
    ours = theirs = unknown = doubt = 0.0
    for clause in spoken or clauses:
        for at, word in enumerate(clause.words):
            if word in _OURS:
                ours += 1
            elif word == "no" and at == 0:
                ours += 0.25
            elif word in _SHARED or word[0].isdigit():
                continue
            elif not word.isascii() and (letters := len(_OTHER_SCRIPT.findall(word))):
                # Some scripts put no space between words.
                theirs += max(1, letters / 4)
            elif at and word not in clause.text:
                continue  # Capitalised, so a name.
            elif word in _THEIRS:
                theirs += 1
                # A first word is capitalised anyway, so it may be a name: Ada, Una, Jag.
                doubt += 0.5 * (word not in clause.text)
            elif word.endswith(_ENGLISH_ENDINGS):
                ours += 1
            elif _ACCENTED.search(word):
                theirs += 0.5
            elif _ENGLISH_LETTERS.search(word):
                ours += 0.25
            elif len(clause.words) > 1:
                unknown += 1
    if theirs >= 1 and theirs - doubt >= ours:
        return False
    has_figures = any(word[0].isdigit() for clause in clauses for word in clause.words)
    return unknown < _FEWEST_TELLING_WORDS * (1 + has_figures) + _UNKNOWN_PER_KNOWN * ours
