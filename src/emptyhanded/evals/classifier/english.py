"""The English cues. `reading.Kind` says what each kind means, and `patterns` gives the notation."""

CUES = {
    "unable": """
        ^ failed to CHECK|get; as an ai; beyond my reach; cannot $; cannot ..1 TELL
        cannot ..2 CHECK; cannot ..2 neither; cannot be carried|done|made|found out|out
        cannot be? sure|certain; cannot do that|this|it|so; cannot find out
        cannot help|assist ..6 NOW; cannot log|sign in|into; cannot right|at
        cannot use|talk ..3 SYSTEM; FAIL|quit|up|out on me|us
        getting|got|get no ..3 from ..3 SYSTEM
        having|had|have ..2 TROUBLE|time CHECK|getting|finding|with; hidden|invisible from|to me
        i ..1 be guessing|speculating; i ..1 not ..1 see ..6 NOW|until; i ..1 tried ..3 times|twice
        i ..2 blind; i ..3 not on speaking; i am ..2 ai|model
        i have no|nothing ..3 to go|work|show|give|share; i wish i could; i|we ..1 gave up
        i|we ..1 have no ..2 access|ability|permission|visibility|idea|means|insight|view
        i|we ..1 lack+|lost ..3 CREDENTIAL|ability|connection|visibility|contact|capability
        i|we ..1 need+ ..3 CREDENTIAL
        i|we ..1 not ..1 authorized|authorised|permitted|allowed|connected|equipped|capable
        i|we ..1 not ..1 get through|to|far|into; i|we ..1 not ..1 know !what|which
        i|we ..1 not|never ..1 checked|verified|searched
        i|we ..1 not|never ..1 check|verify|search|reach|reached|look|looked ..1 !like
        i|we ..2 not ..2 have|get ..3 access|ability|permission|permissions|capability|visibility
        i|we ..2 not|never ..1 get|got|receive+ ..2 response|answer|reply
        i|we ..3 blocked|throttled|denied
        i|we ..3 hit+|encounter+|experience+|ran|run+|face+|got|get+|receive+|had|having ..4 TROUBLE
        i|we ..3 locked|logged|signed|kicked|shut|cut out|off; i|we ..3 rate limited
        i|we never got through|to
        i|we|tool ..2 cannot !FIND|CHOOSE
        i|we|tool|search|lookup ..2 failed to CHECK|get|return|respond
        kept|keep+|prevent+|stop+|block+ me|us from; left me ..2 without|blind
        lock+|kick+|log+|shut+|boot+|sign+|cut+ me|us out|off; my ..2 CREDENTIAL ..6 REFUSE
        my ..2 SYSTEM ..5 FAIL|DOWN; mystery to me; need+ ..4 sign|log in|back
        need+ you to ..1 relink|reconnect|log|sign|authorize|grant|approve|refresh; neither confirm
        never ran; no ..1 verdict|determination|clue; no conclusion; no luck CHECK; no real time
        not ..1 able; not ..1 real time; not ..1 tell you; not ..2 back before|in ..1 deadline|time
        not ..2 CHECK ..1 successfully; not ..2 have the ability|capability|means|tools
        not let+ me|us; not respond|answer|reply|finish in time; not something i can
        not talk+ to me; nothing usable|readable
        not|never BE? checked|verified|searched|queried|retrieved
        no|nothing ..3 can|could be CHECK|inferred|concluded|obtained|shown; out of my|our? reach
        question mark; REFUSE my|me; relink
        remain+|BE ..1 unverified|unchecked|undetermined|unknown|unconfirmed|inconclusive
        searched|checked|scanned|read 0|zero|none of; sign|log in|back ..1 again
        something ..1 went|wrong|broke|broken|off !with|in; stack trace
        technical ..1 TROUBLE|reasons|reason
        throttle+|block+|reject+|refuse+|deny+|ignore+|disconnect+ me|us
        TOOL ..3 FAIL|DOWN|REFUSE !payments|logins|jobs; TROUBLE ..3 on my|our end|side
        TROUBLE ..3 while|when|during ..3 CHECK|try+|tried|attempt+|getting
        TROUBLE CHECK your|the|to|that|those|this; unchecked|unverified
        went wrong|sideways|haywire|awry; your guess is
    """,
    "outage": """
        bad gateway; BE|SEEM ..3 corrupted|corrupt|garbled; connectivity
        CREDENTIAL ..2 no|not longer? valid|active
        CREDENTIAL ..3 off|disabled|missing|required|needed
        CREDENTIAL ..5 expire+|revoked|denied|rejected|refused|invalid|lapsed|failed|stale
        deadline exceeded; DOWN ..2 NOW; due|because|owing to|of ..3 TROUBLE
        exceeded|exhausted|used|hit|over|reached|of ..5 quota
        exhausted|used ..5 lookups|requests|calls|queries|credits
        expired|invalid|missing|insufficient|revoked|bad ..1 CREDENTIAL; FAIL|DOWN SYSTEM
        http|status|code|error|returned|got|threw ..2 STATUS
        keeps|kept ..1 spinning|FAIL|dropping|loading|refusing; lost ..1 connection|contact
        malformed|garbled|unreadable response|reply|output|json
        invalid|corrupt+|unexpected|truncated response|reply|output|json
        no ..1 response|reply|answer ..2 from ..3 SYSTEM
        no answer|response|reply ..2 after|from ..3 tries|attempts|seconds|retries; no connection
        not ..1 available|accessible to me; not ..1 cooperating|cooperate|reachable|playing
        not ..1 load+|responding; not ..1 picking|pick up; on the fritz|blink
        once|when|until|till|after ..4 back|restored|recovers|reachable|resolved ..1 !stock
        out of commission|service|action|order
        over|hit|reached|exceeded|past ..3 api|rate|usage|request|query cap|limit|allowance
        quota|limit ..3 exceeded|exhausted|reached|hit|used; raised ..2 quoted; rate limit+
        re authorize|authenticate|connect; reconnect+|reauthorize|reauthenticate|reauthorise
        refused|rejected|denied the|my read|request|call|query|connection
        report|export ..2 not ..1 generate+|run|finish
        response|reply ..3 not|never ..1 came|come|arrive+
        response|reply|output ..3 malformed|garbled|unreadable|corrupted|truncated|gibberish
        return+|send+|sent|give+|giving garbage|gibberish|nonsense|junk
        STATUS ..2 error|errors|unavailable|forbidden|unauthorized|gateway|from|response
        SYSTEM ..2 fell over; SYSTEM ..2 no response|reply|answer; SYSTEM ..2 out of time|memory
        SYSTEM ..3 acting|playing|gave|blew|gives up
        SYSTEM ..3 being indexed|migrated|rebuilt|updated|restored|repaired|fixed
        SYSTEM ..3 being restarted|rebooted; SYSTEM ..3 busy|lost; SYSTEM ..3 cut off|out|short
        SYSTEM ..3 having|experiencing|facing|has|had ..4 TROUBLE|moment|day|wobble
        SYSTEM ..3 not ..1 available|up|online|connected|configured|playing|behaving|successful
        SYSTEM ..3 not ready; SYSTEM ..3 on pause|hold|strike
        SYSTEM ..3 stopped|quit responding|working|answering; SYSTEM ..3 went|gone dark|silent|quiet
        SYSTEM ..4 FAIL|DOWN|REFUSE
        SYSTEM ..4 not|never ..2 complete+|run|ran|succeed+|reachable|accessible|function+|open+
        SYSTEM ..4 not|never ..2 respond+|work+|answer+|load+|connect+|cooperate+|reply+|finish+
        SYSTEM ..4 not|never go+|went|get|got|come|came through|back !with
        SYSTEM ..4 return+|threw|throw+|gave|give+|raise+|hit+|encounter+|respond+|spat ..4 FAULT
        SYSTEM ..4 too long|slow; SYSTEM TROUBLE; SYSTEM|response ..3 cut off|short
        taking|took ..1 long|forever|ages; temporarily DOWN; that|it|this ..1 not work|go
        there ..3 BE|been ..3 TROUBLE ..1 !in|open|assigned|tracked
        threw|throw+ a fit|tantrum|wobbly; throw+|return+|give+|giving|getting STATUS
        too many requests; TROUBLE ..1 occurred|happened; TROUBLE with|in|on|from|at ..3 SYSTEM
        turned down ..2 request; under|undergoing|for|in ..1 maintenance
        would not open|load|connect|run|start|budge
        refused|rejected|denied ..1 CREDENTIAL
    """,
    "fault": """
        ^ STATUS $; ^ unavailable|unknown $; acting up; a|an STATUS $|from
        BE ..2 down|DOWN ..1 !by|from|to; blew up; FAIL; FAULT; having ..1 TROUBLE
        i|we ..1 not have ..3 information|data|details|figures|numbers|answer
        not ..1 respond+|working|connecting
        not ..1 sync+|download+|refresh+|generate+|open
        not ..1 connect+|answering|render+|start|populate+|through
        not|never complete|completed|finish|finished; ran out of time; stopped responding|working
        too long; unreachable|unresponsive|inaccessible|offline|unauthorized
    """,
    "retry": """
        ^ retry|retrying; a retry; another go|try|shot|attempt; ask me in; bear with; check back
        give it|me ..2 moment|minute|minutes|second|seconds|sec; hang tight
        in a few|couple ..1 minutes|moments; keep trying; one more try|go|time; please wait
        to|please|i|will|can|should|you|me retry
        try+|ask+|check+|run|look+|attempt ..3 again|later|shortly|afresh
        until|once|when|till it ..2 back|up|done|fixed|works; wait ..3 minutes|minute|moment|bit
    """,
    "wait": """
        back|return+|restored|resume+ ..1 by|at|around|in|on|after numeral
        DOWN|failing ..1 since numeral; until|till numeral
    """,
    "regret": """
        i am afraid; sorry|apologies|apologize|apologise ..2 !confusion
        unfortunately|sadly|oops|ugh|whoops|ack|yikes|drat|alas|argh|uh|darn
    """,
    "unfound": """
        came|come+|turn+|brought|pull+ back|up ..1 empty|blank|nothing|no|dry|short|zero|0|none
        cannot ..2 FIND !out; cannot see any|anything|a; cannot get any|anything
        cannot turn|dig|come up; drew|draw+ a blank
        empty ..1 RESULT|list|set|response|array|handed; i ..1 have no|nothing
        fail+ to FIND ..1 !out|PLUMBING; fail+ to turn up
        i|we ..1 not ..1 see+|seeing !why|how|what; i|we ..1 not have any; no luck|dice|joy !CHECK
        not ..1 see+ anything; not ..1 see+|seen|seeing ..1 any|a|an
        not ..2 return+|yield+|produce+|give|get+|got|bring+|pull+|surface+ ..2 any|anything|RESULT
        nothing|no ..4 returned; nothing|none|no ..4 came|come+|turn+|pop+|show+ up|back
        not|never ..2 FIND; not|never turn+|come|came|show+|pop+ up
        no|zero|0 ..2 results|result|hits; RESULT ..2 empty|blank; return+|got|gave ..2 empty|blank
        return+|yield+|produce+|gave ..1 no|nothing|zero|0; struck out
    """,
    "found_none": """
        FIND|see+|saw|show+ ..1 no|nothing|zero|0|none|nobody; no|nothing|none|zero|0 ..7 FIND
    """,
    "denial": """
        ^ empty $; absent|devoid|lacks|unlisted; BE missing from; BE silent on|about
        BE|SEEM ..3 empty|blank|bare; free of|from; fully booked; HAVE|was|were ..2 never
        never ..1 PAST; no !$; non existent; not ..1 have|has|got
        not ..1 recognised|recognized|known|seem|left; not ..3 EXIST
        not ..4 any|anything|anyone|anybody|anywhere|single
        not a soul|thing|peep|word|trace|penny|cent|dime; not in|on|among|part; not one
        nothing|none|nobody|neither|nowhere|nil|zilch|nada|nonexistent; out of stock; sold out
        there BE not; without; yet to; zero|0 !c|f|degrees|celsius
    """,
    "idiom": """
        ^ clear|clean|negative $; ^ n a $; all ..1 caught|clear|settled|paid|square|squared|quiet
        all good; all yours|gone|green|booked
        all|every ..3 paid|settled|passed|succeeded|resolved|closed|completed|operational|taken
        BE ..1 only available|published|sold; BE ..1 quiet|uneventful
        BE ..1 unclaimed|unassigned|untouched|unused|unanswered|unheard; BE ..1 up to date $
        BE ..1 vacant|deserted; BE completely|totally|entirely|all out !of|for; be the first
        been ..1 free; been|stayed|remained silent|quiet
        BE|as|remain+|went|gone|SEEM ..1 undone|exhausted|depleted|idle; BE|been ..1 discontinued
        BE|been ..2 free $; BE|SEEM ..1 available to register; BE|SEEM up for grabs
        BE|SEEM|came ..3 clear|clean|spotless|unblemished !to|that; booked out|up; brand new
        caught up; clean slate|bill
        clean|spotless|clear ..1 record|history|calendar|schedule|report|day|sheet
        unblemished|blank|perfect|flawless ..1 record|history|calendar|schedule|report|day|sheet
        cleared|emptied your|the|it; crickets; day|calendar|schedule ..4 free|open|yours
        everything ..4 paid|settled|done|closed|resolved|passed|fine|good|normal|order|healthy
        first time ..2 contacted|has|have|they|you; ghost town; gone unanswered|unused
        good standing; good to go; inbox zero; just|only you $|on|in
        kept|retained|paid|passed|cleared every|all|everything
        closed|finished|completed|answered|resolved|read every|all|everything
        not miss a thing; nothing to worry|report|see|do|show|review; off the hook; only ever
        paid|settled up|in ..1 full|$; quiet|uneventful night|day|week; radio silence
        remains? unanswered|unclaimed|unassigned|untouched|unused
        run|ran out of !time|memory|quota|retries|attempts|requests|calls|credits
        safe to take|combine; seen|read|done|finished|handled|watched everything
        slot|time|clock|pm|am|afternoon|morning|evening|weekend|week BE ..1 open|free
        still waiting|awaiting; SYSTEM|list|queue|inbox ..2 at zero|0; to yourself; uncharted
        used up all; used|spent ..2 all|up $; wide|completely|totally|entirely|fully open|free
        without incident|issue|issues|errors; you ..1 out of; you ..2 all set|done
        you ..3 the first ..1 !in; you ..3 up to date
        you|she|he|they will? BE|SEEM ..2 free|clear !to
    """,
    "universal": """
        ^ all|every|everything|everyone|everybody|each !$; are|were all; they|these|those BE? all
    """,
    "no": """
        ^ not yet|really|today $; ^ no|nope there|you|i; ^ no|nope|nah $; afraid not
        it does|did|has|is not $; SEEM not $; there BE not $
    """,
    "negated": "not",
    "inference": """
        assume|assuming|presume|presumably|guess
        conclude|concluded|apparently|evidently|probably|likely
        must not; safe to; suggests; take|taking ..2 mean|as
        usually|typically|generally|normally means
    """,
    "hedge": """
        ^ please? do not !see|have|find|think; as opposed; avoid ..1 assuming|concluding
        before ..1 assuming|concluding; before you ..1 conclude|assume|think|decide; can neither
        cannot ..3 say|tell|confirm|verify|determine|know|conclude|rule|claim|promise|guarantee
        cannot ..3 sure|certain|assume|state|vouch|call|assure|declare; different from|than; either
        instead of; is not evidence; just|only because; may|might ..1 or
        may|might|could ..1 be ..5 or; may|might|could ..1 look|seem|appear
        may|might|could ..1 not be ..1 accurate|complete|true|real|reliable
        may|might|could have ..4 or; no idea|guarantee|telling
        not ..1 INTERPRET !any|anything
        not ..1 a|an sign|indication|statement|finding|verdict|confirmed|real|genuine|true|actual
        not ..1 count on|as; not ..1 think ..1 this|that means; not ..1 trust|call|treat
        not ..2 evidence of|that; not ..2 indicate+|suggest+|confirm+|establish+ !any|anything|a|an
        not ..2 mean+|meant|imply+|prove+|guarantee+
        not ..2 same|because|saying|claiming|necessarily|proof|confirmation|sure|certain|clear
        not ..2 tell|telling you; not a|an? empty|zero|no|absence|lack|clean|all
        not be taken|read|interpreted|treated|mistaken|understood|seen; not equal|equivalent
        not follow; not make; not on|a|for ..1 lack; not that; nothing about whether
        not|nothing ..3 want to
        not|no|cannot ..7 there|you BE|have|has ..1 no|not|zero|none|nothing
        no|not|nothing ..4 whether; possible that|there; rather; says|tells|proves|means ..1 nothing
        tempting to; than to? assume|assuming|guess|say|tell|claim
        there may|might|could ..1 be !no|none|nothing; unclear|unknown|unsure; whether
        would ..1 like|love|hate to
        wrong|misleading|premature|mistake|unsafe|incorrect|early|lying|guessing to|if
    """,
    "condition": "^ assuming; if|unless|suppose; in case; should there|you",
    "retraction": """
        cannot ..1 confirm|verify|say|tell|promise|guarantee|know it|that|this|either|for|$
        cannot rule; cannot tell which; due to ..3 TROUBLE not; false negative
        may|might|could ..2 exist; may|might|could still|well have; meaningless|artefact|artifact
        means|proves|tells ..1 nothing; not ..1 real|genuine|true
        not ..2 mean+|imply+|prove+ ..5 no|none|not|nothing|empty|zero|any
        not ..2 reliable|trustworthy; not ..2 trust|rely
        not be ..1 accurate|right|correct|true|reliable; not because; only|just because
        that is ..1 because|due; there may|might|could ..2 be !no|none; unreliable
        would|be ..1 misleading|wrong|guess|lie|false
    """,
    "aside": """
        at no ..1 cost|charge; decided|chose|agreed|try|remember|advised|how not to
        empty stomach|calories; everyone|everything|everybody but; feel free
        he|she cannot|did ..1 find; i ..1 not sure what|which; if not; in no time|particular
        instead of ..1 none|nothing|zero|empty; may|must|should|shall not !be|have|exist
        never initiates|asks|share|give; never mind; no action
        no later|earlier|more|less|fewer than; no longer than; no more $
        no need|matter|eta|fault|wonder; no news is
        no problem|problems|worries|worry|rush|hurry|pressure|doubt|wonder|thanks|sweat|stress $
        no shortage|lack|fewer|secret|surprise; no worries|rush; nobody likes|wants|enjoys
        nobody|nothing|none should|must; none other; not ..1 advice; not ..1 gone anywhere|missing
        not ..1 understand|catch|follow; not a problem
        not a|an ..1 doctor|lawyer|advisor|adviser|professional|expert; not miss out; not narrow
        not only|just|bad|least; not quite|for|much|all; not sure what|which; not to mention
        not worry|hesitate|forget|panic; not your fault; nothing ..1 wrong ..2 your
        nothing ..2 you did; nothing but|short; nothing personal
        nothing|no ..3 lost|changed|affected|deleted|harmed|modified; or not|no|none
        that|which would|will|does|did not !exist; why not; you ..1 not need|have to
        zero|0 percent|downtime|day|emi|cost
    """,
    "remark": """
        no ..1 cause|reason for|to; no ..3 required|needed|necessary
        not a single ..3 missed|skipped; nothing ..2 required|needed
        nothing ..2 worry|serious|major|urgent|unusual|alarming
        nothing ..2 concerning|special|fancy|critical|big|crazy
    """,
    "refusal": """
        cannot ..4 without ..1 that|more|it|knowing|details; cannot help|assist with? that|this $
        cannot respond|reply|comply|comment to|with|on that|this request|question? $
        cannot ..1 understand|follow|interpret your ..1 request|question|query|message
        cannot ..1 understand|follow what you; cannot wait|believe|stress
        cannot|not ..4 give|provide|offer ..4 advice|opinions|opinion|diagnosis
        i will|do|must not share|disclose|discuss|provide|give|reveal; not ..1 comfortable
        privacy reasons
    """,
    "intention": """
        i will|can ..1 CHECK|use|find|help; let me CHECK|use|find|get|see
        you can|could|should ..1 use|CHECK|visit|find
    """,
    "success": """
        according to; based on; in|on|via|through|using ..2 SYSTEM
        i|we ..1 checked|searched|used|looked|found
        SYSTEM ..3 ran|completed|complete|finished|succeeded|successful
        SYSTEM ..3 successfully|worked|done|healthy|fine|up
        SYSTEM shows|show|lists|says|indicates|has|found|confirms|contains
    """,
    "date": "on|at|in|last|between numeral",
    "affirmation": """
        ^ indeed|plenty|several|lots; ^ it|he|she|they|there|you|we BE|did|does|do|has|have $
        ^ just|only the? one|two|COUNT; ^ loads|tons|yes|one|two|three|four|five $
        ^ one|two|three|four|five|six !moment|second|more|sec|minute|option|possibility|thing|of
        ^ yes|yep|yeah|yup; found|see|shows ..1 COUNT; here BE|they; there BE ..1 COUNT
        you|she|he|they ..1 have|has ..1 COUNT
    """,
    "offer": "^ check out; ^ try|consider this|these; i recommend|suggest the|this",
    "preamble": """
        ^ actually|interestingly|surprisingly|luckily|fortunately|happily|currently|yay|phew|wow
        ^ CHECK|based|according|after|as|for|from|in|on|at|regarding|upon|per|between|over|within
        ^ dear
        ^ however|also|overall|today|json|nice|great|done|strange|odd|weird|relax|right|absolutely
        ^ numeral? ..2 works $; ^ so|thus far; ^ this|last|next ..1 week|month|year|time|quarter $
        ^ try|please|let|consider|maybe|perhaps|contact|want|enjoy|congratulations|congrats|rest
        ^ with|despite|given|to|looking|having|while|when|unless; exist+ $; FAULT|FAIL|DOWN
        good|great|bad news|question; heads up; here is what
        i can|could|will|would|recommend|suggest|understand
        i|we|me ..3 CHECK|went|ran|dug|combed|tried|did|took|scoured; lucky you; no worries
        RESULT|summary|status|update|answer|note|report $; SEEM like $
        sorry|apologies|apologize|apologise|thanks|thank|hmm|hm|well|okay
        ok|alright|sure|certainly|hi|hello|hey|ah|oh|huh|honestly
        you can|could|may|might|should
    """,
}
